cmake_minimum_required(VERSION 3.25)
project(Warpstep VERSION 0.1.0 LANGUAGES CXX)

option(WARPSTEP_WERROR "Treat compiler warnings as errors" OFF)
option(WARPSTEP_TESTS "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE -O2)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree has the layout of an installed one, so the program finds its files in one way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(WARPSTEP_SHARE ${PROJECT_BINARY_DIR}/share/warpstep)

include(third_party/dependencies.cmake)

# Aggregates are routinely given only their first members.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers $<$<BOOL:${WARPSTEP_WERROR}>:-Werror>)
# RPATH rather than RUNPATH, so that libimgui also gets the GLFW that we link.
add_link_options(LINKER:--disable-new-dtags)

add_subdirectory(app)
if(WARPSTEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
