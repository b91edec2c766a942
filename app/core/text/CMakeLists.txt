warpstep_library(USES base PRIVATE fmt::fmt simdutf::simdutf)
