# Completion of krein's commands, options and settings. It asks the program, so it is never out of date.
_krein() {
  local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} verbs=() candidates given
  # The commands that the help of these words lists.
  _krein_verbs() { "$program" "$@" --help 2>/dev/null | sed -nE '1,/^subcommands:/Id; s/^  ([a-z]+) .*/\1/p'; }

  if [[ ${COMP_WORDS[COMP_CWORD - 1]} == --set ]]; then
    candidates=$("$program" settings 2>/dev/null | sed -nE 's/^\| .([a-z_.0-9]+). .*/\1=/p')
    compopt -o nospace 2>/dev/null
  else
    candidates=$(_krein_verbs)
    for given in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
      grep -qxFe "$given" <<<"$candidates" || break
      verbs+=("$given")
      candidates=$(_krein_verbs "${verbs[@]}")
    done
    if [[ $word == -* ]]; then
      candidates=$("$program" "${verbs[@]}" --help 2>/dev/null | grep -oE '^ *(-[a-z], *)?--?[a-z-]+' | tr , ' ')
    fi
  fi
  mapfile -t COMPREPLY < <(compgen -W "$candidates" -- "$word")
}
complete -o default -F _krein krein
