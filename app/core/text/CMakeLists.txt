warpstep_library(USES base PRIVATE fmt::fmt third_party::iconv)
