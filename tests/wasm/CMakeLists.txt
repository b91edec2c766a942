# Only the build for browsers reads this. The desktop's tests compile the other files here, and run this program.
set(forms form_kernel form_launch forms operands table)
list(TRANSFORM forms REPLACE ".+" "../core/simulator/instructions/\\0.cpp")
add_executable(warpstep_node node_main.cpp digests.cpp ${forms})
target_include_directories(warpstep_node PRIVATE ..)
target_link_libraries(warpstep_node PRIVATE warpstep_recording warpstep_speed)
set_target_properties(warpstep_node PROPERTIES UNITY_BUILD ${WARPSTEP_UNITY})
# The libraries are the viewer's own. Optimising the rest, or the linked module, would take longer than the tests.
target_compile_options(warpstep_node PRIVATE -O1)
target_link_options(warpstep_node PRIVATE -O1 -sENVIRONMENT=node -sNODERAWFS -sEXIT_RUNTIME)
