#!/bin/bash
# Installs the Debian or Ubuntu packages that building Krein needs, and any others named, if they are missing.
# Usage: tools/install-dependencies.sh [PACKAGE]...
set -euo pipefail

mapfile -t libraries <"$(dirname "$0")/../cmake/debian-libraries.txt"
packages=(g++ cmake ninja-build ccache openmpi-bin libcli11-dev doctest-dev libthrust-dev wordnet-base "${libraries[@]}" "$@")

if ! command -v apt-get >/dev/null; then
  echo "This script is for Debian and Ubuntu; docs/install.md shows how to build elsewhere." >&2
  exit 1
fi

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=3 -o DPkg::Lock::Timeout=300)
((EUID == 0)) || apt=(sudo "${apt[@]}")
echo "Installing ${missing[*]}" >&2
# One unreachable source fails the update, though the others may hold all that is needed.
"${apt[@]}" update >&2 || true
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
