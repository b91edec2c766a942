warpstep_library(USES gpu recorder session toolchain PRIVATE fmt::fmt CUDA::cudart_static)
