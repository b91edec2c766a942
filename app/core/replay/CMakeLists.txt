warpstep_library(USES cells checks syntax)
