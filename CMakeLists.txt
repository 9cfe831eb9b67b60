cmake_minimum_required(VERSION 3.22)
project(Krein VERSION 0.1.0 DESCRIPTION "A distributed graph-embedding trainer" LANGUAGES C CXX)

option(KREIN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KREIN_BUILD_FUZZER "Build the libFuzzer target of the readers; tools/fuzz.sh does" OFF)
option(KREIN_WITH_ONEDNN "Multiply matrices with oneDNN if it is installed; Eigen is several times slower" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
find_package(CLI11 CONFIG REQUIRED)

# What the library, the program and the tests all compile with.
add_library(krein_internal INTERFACE)
target_include_directories(krein_internal INTERFACE src include)
target_compile_features(krein_internal INTERFACE cxx_std_20)
target_compile_options(krein_internal INTERFACE -Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-math-errno -fno-trapping-math)
# GCC 12 sees overlaps that are not there inside std::string (GCC bug 105329).
target_compile_options(krein_internal INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
target_compile_definitions(krein_internal INTERFACE KREIN_VERSION="${PROJECT_VERSION}" EIGEN_DONT_PARALLELIZE)
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  # Keeps fmt::format in <fmt/core.h>, which before that version is much the lighter header.
  target_compile_definitions(krein_internal INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
target_link_libraries(krein_internal INTERFACE OpenMP::OpenMP_CXX fmt::fmt nlohmann_json::nlohmann_json)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB program_sources CONFIGURE_DEPENDS src/cli/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli|python)/[^/]*$")
if(KREIN_ONEDNN_FOUND)
  list(FILTER library_sources EXCLUDE REGEX "gemm_eigen\\.cpp$")
else()
  list(FILTER library_sources EXCLUDE REGEX "gemm_onednn\\.cpp$")
endif()

add_library(krein STATIC ${library_sources})
add_library(Krein::krein ALIAS krein)
# Fit for a shared object such as the Python module, where hidden symbols are called as directly as in a program.
set_target_properties(krein PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(krein PRIVATE $<BUILD_INTERFACE:krein_internal> ${KREIN_LIBRARIES} INTERFACE MPI::MPI_CXX)
target_include_directories(krein INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(krein INTERFACE cxx_std_20)
# Highway's other targets only cost build time, and its scalable vectors cannot be kept in arrays.
target_compile_definitions(krein PRIVATE "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_NEON|HWY_BASELINE_TARGETS|HWY_EMU128|HWY_SCALAR))")

include(cmake/Cuda.cmake)

add_executable(krein_program ${program_sources})
set_target_properties(krein_program PROPERTIES OUTPUT_NAME krein)
target_link_libraries(krein_program PRIVATE krein krein_internal CLI11::CLI11)

# Where `krein report` finds its Python, in an installation and here.
file(RELATIVE_PATH data_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/krein")
set_source_files_properties(src/cli/report.cpp PROPERTIES COMPILE_DEFINITIONS "KREIN_DATA_FROM_BIN=\"${data_from_bin}\"")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/tools/make_report.py" "${PROJECT_BINARY_DIR}/make_report.py" SYMBOLIC)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()
if(KREIN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_executable(krein_time_api tools/bench/sweep/time_api.cpp)
  target_link_libraries(krein_time_api PRIVATE krein)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_library(krein_avx2 MODULE tools/bench/sweep/avx2.cpp)
    target_link_libraries(krein_avx2 PRIVATE PkgConfig::highway)
  endif()
endif()
if(KREIN_BUILD_FUZZER)
  add_subdirectory(tests/fuzz)
endif()
