warpstep_library(USES model PRIVATE fmt::fmt CUDA::cudart_static)
