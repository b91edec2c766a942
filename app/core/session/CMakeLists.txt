warpstep_library(USES cells editing figures recording speed local PRIVATE fmt::fmt)
