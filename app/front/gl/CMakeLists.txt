warpstep_library(USES cells gpu PUBLIC third_party::glad glfw PRIVATE fmt::fmt CUDA::cudart_static third_party::png ${CMAKE_DL_LIBS})
