# shellcheck shell=bash
# Sourced by the other scripts, from the top of the checkout.

# Lets mpirun start more ranks than there are cores, and as root. Open MPI 4 and 5 spell these differently.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none

export PATH=$PWD/build/release:$PATH

# Activates build/venv, with the packages of these requirements files.
use_python() {
  tools/install-dependencies.sh python3-venv
  [[ -x build/venv/bin/pip ]] || /usr/bin/python3 -m venv build/venv
  build/venv/bin/pip install --quiet --disable-pip-version-check --no-compile "${@/#/--requirement=}"
  export PATH=$PWD/build/venv/bin:$PATH
}

# From here on build/release also builds the Python module, for the Python of build/venv, which can then import it.
use_python_module() {
  tools/install-dependencies.sh python3-dev
  use_python tests/python/requirements.txt
  cmake --preset release -DKREIN_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$PWD/build/venv/bin/python" --log-level=WARNING >/dev/null
  export PYTHONPATH=$PWD/build/release/python
}
