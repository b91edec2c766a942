warpstep_library(USES calibration handout local sandbox window PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
