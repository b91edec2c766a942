warpstep_library(USES calibration gpu recorder sandbox session toolchain
                 PRIVATE fmt::fmt nlohmann_json::nlohmann_json simdutf::simdutf CUDA::cudart_static)
