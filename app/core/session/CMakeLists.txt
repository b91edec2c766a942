warpstep_library(USES cells editing figures recording speed gpu PRIVATE fmt::fmt)
