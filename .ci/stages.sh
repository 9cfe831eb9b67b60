# shellcheck shell=bash
# Sourced by .ci/run and .ci/long, from the top of the checkout.
source tools/environment.sh

summary=()
status=0

# stage NAME COMMAND...: a failure does not stop the later stages, so that one run shows all that is wrong.
stage() {
  local start=$SECONDS outcome=ok
  echo "==== $1"
  "${@:2}" || outcome=FAILED status=1
  summary+=("$(printf '%-6s %5d s  %s' "$outcome" $((SECONDS - start)) "$1")")
}

finish() {
  printf '%s\n' "==== summary" "${summary[@]}"
  exit "$status"
}
