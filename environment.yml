# Everything that builds, tests and runs Krein, without root: see docs/install.md.
name: krein
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - openmpi
  - hdf5=*=nompi*
  - onednn=*=omp* # the one that can be told to start no threads of its own
  - tbb-devel
  - libhwy
  - eigen
  - libboost-devel
  - yaml-cpp
  - fmt
  - nlohmann_json
  - pugixml
  - cli11
  - isa-l
  - libarchive
  - xxhash
  - cccl
  - doctest
  # For `krein report`
  - python
  - h5py
  - matplotlib-base
  - pyyaml
  - scikit-learn
