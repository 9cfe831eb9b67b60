find_package(doctest CONFIG REQUIRED)

# tests/<module>/*.cpp mirror src/<module>/ and run on 1, 2, 3 and 4 ranks, a module at a time.
# tests/cli/*.cpp run the program, and start mpirun themselves.
file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cpp support/*.cpp)
add_executable(krein_tests ${test_sources})
target_include_directories(krein_tests PRIVATE .)
target_link_libraries(krein_tests PRIVATE krein krein_internal doctest::doctest MPI::MPI_CXX Eigen3::Eigen PkgConfig::highway)
target_compile_definitions(krein_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Tests spend longer being compiled than being run.
target_compile_options(krein_tests PRIVATE -O0)
set_source_files_properties(support/program.cpp PROPERTIES COMPILE_DEFINITIONS
  "KREIN_PROGRAM=\"$<TARGET_FILE:krein_program>\";KREIN_MPIRUN=\"${MPIEXEC_EXECUTABLE}\";KREIN_SOURCE=\"${PROJECT_SOURCE_DIR}\"")
add_dependencies(krein_tests krein_program)

# The pipeline of the CUDA back end, on Thrust's host system.
find_path(KREIN_THRUST_INCLUDE thrust/sort.h PATH_SUFFIXES cccl REQUIRED)
add_library(krein_host_card MODULE backend/host_card.cpp)
target_include_directories(krein_host_card SYSTEM PRIVATE "${KREIN_THRUST_INCLUDE}")
target_compile_definitions(krein_host_card PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
# Thrust dispatches on null references to its empty systems.
target_compile_options(krein_host_card PRIVATE -fno-sanitize=null)
target_link_libraries(krein_host_card PRIVATE krein_internal Eigen3::Eigen)
set_target_properties(krein_host_card PROPERTIES CXX_VISIBILITY_PRESET hidden)
set_source_files_properties(backend/card_test.cpp cli/device_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "KREIN_HOST_CARD=\"$<TARGET_FILE:krein_host_card>\"")
add_dependencies(krein_tests krein_host_card)

# Open MPI 4 and 5 spell these differently. Leak checks are off because MPI itself leaks.
set(environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 ASAN_OPTIONS=detect_leaks=0)

foreach(source IN LISTS test_sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME module)
  cmake_path(GET source STEM name)
  if(module STREQUAL "cli")
    add_test(NAME cli/${name} COMMAND krein_tests "--source-file=*/cli/${name}.cpp")
    list(APPEND tests cli/${name})
  elseif(NOT module STREQUAL "support" AND NOT "${module}/1" IN_LIST tests)
    foreach(ranks 1 2 3 4)
      add_test(NAME ${module}/${ranks}
               COMMAND ${MPIEXEC_EXECUTABLE} -np ${ranks} $<TARGET_FILE:krein_tests> "--source-file=*/tests/${module}/*")
      list(APPEND tests ${module}/${ranks})
    endforeach()
  endif()
endforeach()
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
# All the tests of each of these files need the same data.
set_tests_properties(cli/published_test cli/wordnet_test PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
