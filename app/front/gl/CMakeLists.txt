warpstep_library(USES cells PUBLIC third_party::glad PRIVATE fmt::fmt)
