warpstep_library(USES model gpu PRIVATE fmt::fmt third_party::png)
