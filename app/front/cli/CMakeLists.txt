warpstep_library(USES handout sandbox ui PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
