warpstep_library(USES cells course narration PRIVATE fmt::fmt)
