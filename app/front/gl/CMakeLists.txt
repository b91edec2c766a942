warpstep_library(USES cells PUBLIC third_party::glad glfw PRIVATE fmt::fmt third_party::png ${CMAKE_DL_LIBS})
