warpstep_library(USES model)
