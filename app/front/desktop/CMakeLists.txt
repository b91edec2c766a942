add_executable(warpstep main.cpp)
target_link_libraries(warpstep PRIVATE warpstep_cli CLI11::CLI11 fmt::fmt)
# Optimising CLI11 takes long. It cannot be -O0: the linker would take this file's std::string for the whole program.
target_compile_options(warpstep PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(warpstep PRIVATE WARPSTEP_VERSION="${PROJECT_VERSION}")
