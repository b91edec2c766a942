warpstep_library(USES report PRIVATE fmt::fmt nlohmann_json::nlohmann_json simdutf::simdutf)
