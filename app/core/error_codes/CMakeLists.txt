warpstep_library(USES model PRIVATE fmt::fmt)
add_custom_command(OUTPUT cuda_errors.inc COMMAND warpstep_error_table > cuda_errors.inc DEPENDS warpstep_error_table)
target_sources(warpstep_error_codes PRIVATE cuda_errors.inc)
target_include_directories(warpstep_error_codes PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
