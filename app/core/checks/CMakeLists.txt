warpstep_library(USES lockstep)
target_compile_options(warpstep_checks PRIVATE ${vectorised})
# The viewer for browsers shows findings that were recorded, so it needs only the observers that a replay uses.
if(EMSCRIPTEN)
  set_property(TARGET warpstep_checks PROPERTY SOURCES byte_set.cpp footprint.cpp requests.cpp traffic.cpp use_tally.cpp)
endif()
