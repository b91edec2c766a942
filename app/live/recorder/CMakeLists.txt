warpstep_library(USES stepper)
