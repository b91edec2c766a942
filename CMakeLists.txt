cmake_minimum_required(VERSION 3.25)
project(Warpstep VERSION 0.1.0 LANGUAGES C CXX)

option(WARPSTEP_WERROR "Treat compiler warnings as errors" OFF)
option(WARPSTEP_TESTS "Build the tests" ON)
option(WARPSTEP_UNITY "Compile the files of a folder several at a time, which is faster" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE -O2)
set(CMAKE_CXX_FLAGS_RELEASE -O2)
set(CMAKE_CXX_FLAGS_FUZZ "-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined -fno-sanitize-recover=all")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Each batch instantiates the same templates again, so few large ones are quickest.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 40)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree has the layout of an installed one, so the program finds its files in one way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib/warpstep/bundled")
set(WARPSTEP_SHARE ${PROJECT_BINARY_DIR}/share/warpstep)

if(EMSCRIPTEN)
  include(third_party/web/flags.cmake)
  include(third_party/web/dependencies.cmake)
else()
  include(third_party/dependencies.cmake)
endif()

# Aggregates are routinely given only their first members.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers $<$<BOOL:${WARPSTEP_WERROR}>:-Werror>)

# The viewer for browsers is a build of its own, which third_party/build-viewer makes beside the desktop's.
if(EMSCRIPTEN)
  include(third_party/precompiled.cmake)
  add_subdirectory(app)
  if(EXISTS ${PROJECT_SOURCE_DIR}/tests/wasm/CMakeLists.txt)
    add_subdirectory(tests/wasm)
  endif()
  return()
endif()

# RPATH rather than RUNPATH, so that libimgui also gets the GLFW that we link.
add_link_options(LINKER:--disable-new-dtags)

include(third_party/precompiled.cmake)
add_subdirectory(app)

# The build tree links to the data, so that an edit to a lesson or a shader shows at once.
file(MAKE_DIRECTORY ${WARPSTEP_SHARE})
set(data_folders lessons shaders app/front/handout/styles app/core/course/template
                 app/core/calibration/microbenchmarks)
foreach(folder ${data_folders})
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${WARPSTEP_SHARE}/${name} SYMBOLIC)
endforeach()
file(COPY ${WARPSTEP_FONTS} DESTINATION ${WARPSTEP_SHARE}/fonts)

# Depending on the folders notices a file that comes or goes. CONFIGURE_DEPENDS would leave ninja always with work to do.
file(GLOB lesson_folders lessons/*)
file(GLOB_RECURSE lesson_files lessons/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS lessons ${lesson_folders})
add_custom_command(OUTPUT lessons.stamp COMMAND warpstep lessons --compile-ahead
                   COMMAND ${CMAKE_COMMAND} -E touch lessons.stamp
                   DEPENDS warpstep warpstep_hooks ${lesson_files} COMMENT "Compiling the lessons with nvcc")
add_custom_target(product ALL DEPENDS lessons.stamp warpstep_redirect warpstep_runtime warpstep_timer)

# Only a build tree has this link. By it, Warpstep builds the viewer when a page is first asked for.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpstep)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/third_party/build-viewer ${PROJECT_BINARY_DIR}/lib/warpstep/build-viewer SYMBOLIC)
add_custom_target(viewer COMMAND lib/warpstep/build-viewer DEPENDS warpstep_error_codes USES_TERMINAL)

include(third_party/package.cmake)

if(WARPSTEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
