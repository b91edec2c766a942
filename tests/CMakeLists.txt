warpstep_import(x11 X11/Xutil.h X11)

set(forms form_kernel forms operands table)
list(TRANSFORM forms REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/core/simulator/instructions/\\0.cpp")
add_library(warpstep_forms STATIC ${forms})
target_include_directories(warpstep_forms PUBLIC .)
target_compile_options(warpstep_forms PRIVATE -O0)
# Only for a machine with a GPU; see its first lines.
add_executable(warpstep_record_instructions EXCLUDE_FROM_ALL core/simulator/instructions/recorder.cpp)
target_link_libraries(warpstep_record_instructions PRIVATE warpstep_forms CUDA::cudart_static)

warpstep_find_sources()
list(REMOVE_ITEM sources ${forms})
list(FILTER sources EXCLUDE REGEX "/(benchmarks|data|mock_gpu)/|/instructions/recorder|/wasm/node_main")
add_executable(warpstep_tests ${sources})
target_include_directories(warpstep_tests PRIVATE .)
target_link_libraries(warpstep_tests PRIVATE warpstep_cli GTest::gtest_main GTest::gmock rapidcheck fmt::fmt
                      nlohmann_json::nlohmann_json warpstep_forms third_party::imgui third_party::png third_party::x11)
target_compile_definitions(warpstep_tests PRIVATE WARPSTEP_CMAKE="${CMAKE_COMMAND}")
# The tests spend their time in nvcc, so optimising them would only slow the build.
target_compile_options(warpstep_tests PRIVATE -O0)
# In a unity build, g++ takes each file for a header.
target_compile_options(warpstep_tests PRIVATE -Wno-subobject-linkage)
target_precompile_headers(warpstep_tests PRIVATE ${WARPSTEP_STANDARD_HEADERS} <fmt/format.h> <fmt/ranges.h>
                          <gmock/gmock.h> <gtest/gtest.h>)
set_target_properties(warpstep_tests PROPERTIES UNITY_BUILD ${WARPSTEP_UNITY} UNITY_BUILD_MODE GROUP)
# Xlib defines macros with common names.
set_source_files_properties(support/display.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Like the program, they find their files from where they are, so both can be copied to a machine with a GPU.
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${WARPSTEP_SHARE}/tests SYMBOLIC)
file(GENERATE OUTPUT list_tests.cmake CONTENT "set(tests [[$<TARGET_FILE:warpstep_tests>]])
set(scratch [[${CMAKE_CURRENT_BINARY_DIR}]])
include([[${CMAKE_CURRENT_SOURCE_DIR}/labels.cmake]])")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/list_tests.cmake)
add_test(NAME WithoutAvx2 COMMAND warpstep_tests --gtest_filter=Instructions.*:Simulator.*:QuickWays.TheShortForm*)
set_tests_properties(WithoutAvx2 PROPERTIES ENVIRONMENT WARPSTEP_VECTORS=portable LABELS compiles)

# A sanitizer cannot be preloaded into a learner's program, so the fuzzers take the runtime of an ordinary build.
if(WARPSTEP_FUZZ_BESIDE)
  add_executable(warpstep_fuzz fuzz/child_test.cpp fuzz/text_test.cpp core/recording/format_test.cpp
                 core/recording/support.cpp support/basics.cpp support/programs.cpp support/properties.cpp
                 support/traces.cpp)
  target_include_directories(warpstep_fuzz PRIVATE .)
  target_link_libraries(warpstep_fuzz PRIVATE warpstep_cli GTest::gtest_main GTest::gmock rapidcheck fmt::fmt
                        nlohmann_json::nlohmann_json third_party::imgui)
  target_compile_options(warpstep_fuzz PRIVATE -O0 -Wno-subobject-linkage)
  set_target_properties(warpstep_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPSTEP_FUZZ_BESIDE}/bin UNITY_BUILD ON)
endif()

add_executable(warpstep_benchmark
  benchmarks/benchmark.cpp benchmarks/compiling.cpp benchmarks/cycles.cpp benchmarks/frames.cpp benchmarks/inside.cpp
  benchmarks/growth.cpp benchmarks/large_programs.cpp benchmarks/long_runs.cpp benchmarks/main.cpp
  benchmarks/simulator.cpp benchmarks/steps.cpp
  benchmarks/time_model/cases.cpp benchmarks/time_model/estimates.cpp benchmarks/time_model/validation.cpp)
target_include_directories(warpstep_benchmark PRIVATE .)
target_link_libraries(warpstep_benchmark PRIVATE warpstep_cli fmt::fmt third_party::imgui CUDA::cudart_static)
target_compile_options(warpstep_benchmark PRIVATE -Wno-subobject-linkage)
set_target_properties(warpstep_benchmark PROPERTIES UNITY_BUILD ${WARPSTEP_UNITY})

# It lies beside the runtime, where a learner's process looks for libraries.
add_library(warpstep_mock_gpu MODULE preload/runtime/mock_gpu/mock_gpu.cpp)
target_link_libraries(warpstep_mock_gpu PRIVATE CUDA::toolkit)
target_link_options(warpstep_mock_gpu PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
set_target_properties(warpstep_mock_gpu PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpstep
                      CXX_VISIBILITY_PRESET default)

add_dependencies(warpstep_tests warpstep_viewer warpstep_mock_gpu)
# Not on `product`, or they would wait to be compiled until the lessons are.
foreach(target warpstep_tests warpstep_benchmark)
  add_dependencies(${target} warpstep warpstep_hooks warpstep_redirect warpstep_runtime warpstep_timer)
endforeach()
