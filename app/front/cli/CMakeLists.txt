warpstep_library(USES handout local sandbox ui PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
