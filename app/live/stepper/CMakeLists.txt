warpstep_library(USES os protocol syntax PUBLIC third_party::dw PRIVATE fmt::fmt)
