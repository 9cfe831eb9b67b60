# The CUDA back end is a module that only `device: cuda` loads, so that nothing else needs a driver or the toolkit.
option(KREIN_WITH_CUDA "Build the back end for NVIDIA GPUs, with CUDA 12 or later" OFF)
target_link_libraries(krein PRIVATE ${CMAKE_DL_LIBS})
if(NOT KREIN_WITH_CUDA)
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80) # and, from its PTX, all later ones
endif()
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
# CMake knows this only from 3.25.2 on, and Debian 12 has 3.25.1.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)

add_library(krein_cuda MODULE src/backend/device/cuda.cu)
target_include_directories(krein_cuda PRIVATE src include)
target_compile_definitions(krein_cuda PRIVATE KREIN_VERSION="${PROJECT_VERSION}")
target_compile_options(krein_cuda PRIVATE --extended-lambda --Werror=cross-execution-space-call)
target_link_libraries(krein_cuda PRIVATE CUDA::cublas)
set_target_properties(krein_cuda PROPERTIES CUDA_STANDARD 20 CUDA_EXTENSIONS OFF CUDA_VISIBILITY_PRESET hidden
                                            INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS krein_cuda DESTINATION "${CMAKE_INSTALL_LIBDIR}" COMPONENT program)

# Where the program looks for it.
file(RELATIVE_PATH lib_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
list(APPEND CMAKE_BUILD_RPATH "${PROJECT_BINARY_DIR}")
list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN/${lib_from_bin}")
