# Finds what the library links to, as KREIN_LIBRARIES. The installed CMake package reads this file too.
# Their Debian packages are listed in debian-libraries.txt, and their conda-forge ones in ../environment.yml.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(TBB CONFIG REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(Eigen3 CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
include("${CMAKE_CURRENT_LIST_DIR}/Readers.cmake")

set(KREIN_LIBRARIES
    MPI::MPI_CXX HDF5::HDF5 ${KREIN_READER_LIBRARIES} Eigen3::Eigen
    PkgConfig::highway PkgConfig::xxhash OpenMP::OpenMP_CXX TBB::tbb fmt::fmt)
if(TARGET yaml-cpp::yaml-cpp)
  list(APPEND KREIN_LIBRARIES yaml-cpp::yaml-cpp)
else()
  list(APPEND KREIN_LIBRARIES yaml-cpp)
endif()

# By its files, because Debian's CMake package for oneDNN asks for OpenCL headers.
find_library(KREIN_ONEDNN_LIBRARY dnnl)
find_path(KREIN_ONEDNN_INCLUDE oneapi/dnnl/dnnl.hpp)
set(KREIN_ONEDNN_FOUND OFF)
if(KREIN_WITH_ONEDNN AND KREIN_ONEDNN_LIBRARY AND KREIN_ONEDNN_INCLUDE)
  set(KREIN_ONEDNN_FOUND ON)
  if(NOT TARGET Krein::onednn)
    add_library(Krein::onednn UNKNOWN IMPORTED)
    set_target_properties(Krein::onednn PROPERTIES IMPORTED_LOCATION "${KREIN_ONEDNN_LIBRARY}"
                                                   INTERFACE_INCLUDE_DIRECTORIES "${KREIN_ONEDNN_INCLUDE}")
  endif()
  list(APPEND KREIN_LIBRARIES Krein::onednn)
else()
  message(STATUS "Building without oneDNN: matrix products will be several times slower")
endif()
