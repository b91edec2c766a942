warpstep_library(USES ui PUBLIC glfw PRIVATE fmt::fmt third_party::imgui third_party::png ${CMAKE_DL_LIBS})
