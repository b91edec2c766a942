warpstep_library(USES model)
# For the constants of dwarf.h. The library is not linked.
target_include_directories(warpstep_ptx SYSTEM PRIVATE ${dw_INCLUDE_DIR})
