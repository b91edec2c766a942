warpstep_library(USES report gl PRIVATE fmt::fmt)
