warpstep_library(USES replay PRIVATE fmt::fmt)
