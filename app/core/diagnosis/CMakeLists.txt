warpstep_library(USES error_codes syntax PRIVATE fmt::fmt)
