warpstep_library(USES model PRIVATE fmt::fmt third_party::png)
