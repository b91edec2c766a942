warpstep_library(USES local PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
