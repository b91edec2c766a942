warpstep_library(USES simulator)
target_compile_options(warpstep_lockstep PRIVATE ${vectorised} -ffp-contract=off -fno-trapping-math)
# It needs AVX2, so the viewer for browsers has only its headers.
if(EMSCRIPTEN)
  set_target_properties(warpstep_lockstep PROPERTIES SOURCES lockstep.h LINKER_LANGUAGE CXX)
endif()
