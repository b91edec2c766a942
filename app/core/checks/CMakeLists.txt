warpstep_library(USES simulator)
target_compile_options(warpstep_checks PRIVATE ${vectorised})
