# A program of your own that uses Krein. Against an installed Krein:
#   cmake -S tools/example -B example -DCMAKE_PREFIX_PATH=PREFIX
# or building Krein along with it:
#   cmake -S tools/example -B example -DKREIN_GIT_URL=URL [-DKREIN_GIT_TAG=TAG]
cmake_minimum_required(VERSION 3.22)
project(KreinExample LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(KREIN_GIT_URL "" CACHE STRING "A repository to fetch Krein from, instead of finding an installed one")
set(KREIN_GIT_TAG HEAD CACHE STRING "The tag or commit to fetch")
if(KREIN_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Krein GIT_REPOSITORY "${KREIN_GIT_URL}" GIT_TAG "${KREIN_GIT_TAG}")
  FetchContent_MakeAvailable(Krein)
else()
  find_package(Krein REQUIRED)
endif()

add_executable(example main.cpp)
target_link_libraries(example PRIVATE Krein::krein)
