warpstep_library(USES gl session PRIVATE fmt::fmt third_party::imgui)
