warpstep_library(USES base PRIVATE fmt::fmt)
