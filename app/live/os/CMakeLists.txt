warpstep_library(USES base)
