warpstep_library(USES protocol PRIVATE fmt::fmt CUDA::cudart_static ${CMAKE_DL_LIBS})
