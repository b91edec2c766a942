warpstep_library(USES diagnosis replay PRIVATE fmt::fmt)
