# Two components: `program` for those who run Krein, and `library` for those who link it.
include(CMakePackageConfigHelpers)

set(data "${CMAKE_INSTALL_DATADIR}/krein")
set_target_properties(krein_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS krein_program COMPONENT program)
install(DIRECTORY configs launch python/krein/_report DESTINATION "${data}" COMPONENT program
        USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(FILES tools/completion.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME krein
        COMPONENT program)
install(DIRECTORY docs/ DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/krein" COMPONENT program)

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/Krein")
install(TARGETS krein EXPORT KreinTargets COMPONENT library)
install(DIRECTORY include/krein TYPE INCLUDE COMPONENT library)
install(EXPORT KreinTargets NAMESPACE Krein:: DESTINATION "${package}" COMPONENT library)
configure_file(cmake/KreinConfig.cmake.in KreinConfig.cmake @ONLY)
write_basic_package_version_file(KreinConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/Dependencies.cmake cmake/Readers.cmake "${PROJECT_BINARY_DIR}/KreinConfig.cmake"
              "${PROJECT_BINARY_DIR}/KreinConfigVersion.cmake" DESTINATION "${package}" COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_COMPONENTS_ALL program library)
set(CPACK_PACKAGE_CONTACT "The Krein authors")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME krein)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The krein program, which learns a vector for every node of a graph.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS
    "python3-h5py, python3-matplotlib, python3-sklearn, python3-yaml, wordnet-base")

file(STRINGS cmake/debian-libraries.txt libraries)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libkrein-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The static library, headers and CMake package of Krein.")
list(JOIN libraries ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS)
include(CPack)
