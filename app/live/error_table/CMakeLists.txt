add_executable(warpstep_error_table main.cpp)
target_link_libraries(warpstep_error_table PRIVATE CUDA::cudart_static)
