warpstep_library(USES cells editing figures recording speed PRIVATE fmt::fmt)
