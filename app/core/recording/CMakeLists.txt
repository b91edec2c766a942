warpstep_library(USES course ptx PRIVATE fmt::fmt nlohmann_json::nlohmann_json third_party::zstd)
