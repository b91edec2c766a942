warpstep_library(MODULE USES protocol PRIVATE CUDA::cudart ${CMAKE_DL_LIBS})
warpstep_preload(warpstep_timer)
