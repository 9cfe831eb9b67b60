#!/bin/bash
# Installs Krein with pip in a fresh Debian root under build/roots, and uses it there. Needs root.
#
#   tools/checks/roots.sh wheel      that of tools/wheel.sh, in this release with Python and nothing else
#   tools/checks/roots.sh RELEASE    the last commit from a git URL, in that release with its compiler and MPI
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/environment.sh

tools/install-dependencies.sh debootstrap git
use_python tools/wheel-requirements.txt
root=$PWD/build/roots/$1
rm -rf "$root"
mkdir -p "$root/check"
cp tools/checks/installed.py "$root/check"

# What is mounted goes with the namespace.
inside() {
  unshare --mount --pid --fork --mount-proc --root "$root" --wd /check \
    env --unset PYTHONPATH PATH=/check/venv/bin:/usr/sbin:/usr/bin:/sbin:/bin "$@"
}

if [[ $1 == wheel ]]; then
  tools/wheel.sh
  # shellcheck disable=SC1091
  debootstrap --variant=minbase --include=python3-venv "$(source /etc/os-release && echo "$VERSION_CODENAME")" "$root" >/dev/null
  pip download --quiet --dest "$root/check/wheels" build/wheel/*.whl
  inside python3 -m venv venv
  inside pip install --quiet --no-index --find-links wheels krein
  inside python installed.py
else
  debootstrap --variant=minbase "$1" "$root" >/dev/null
  git -c advice.detachedHead=false clone --quiet . "$root/check/krein"
  pip download --quiet --dest "$root/check/wheels" nanobind scikit-build-core
  inside krein/tools/install-dependencies.sh git python3-dev python3-venv python3-numpy python3-mpi4py
  inside python3 -m venv --system-site-packages venv
  inside pip install --no-index --find-links wheels git+file:///check/krein
  inside mpirun -np 2 python installed.py mpi
fi
