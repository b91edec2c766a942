warpstep_library(USES report PRIVATE fmt::fmt simdutf::simdutf)
