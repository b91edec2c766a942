warpstep_library(USES session PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
