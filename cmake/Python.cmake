# The module krein._core. In a build tree the package is usable with PYTHONPATH=<build>/python.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB module_sources CONFIGURE_DEPENDS src/python/*.cpp)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${module_sources})
target_link_libraries(_core PRIVATE krein krein_internal)
# Only the module's entry is exported, so that no other extension binds to its copies of templates.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/python/krein"
                                       INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD)
  install(TARGETS _core DESTINATION krein COMPONENT python)
  install(TARGETS krein_program DESTINATION krein/bin COMPONENT python)
  if(TARGET krein_cuda)
    install(TARGETS krein_cuda DESTINATION krein COMPONENT python)
    set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN")
    set_target_properties(krein_program PROPERTIES INSTALL_RPATH "$ORIGIN/..")
  endif()
endif()
