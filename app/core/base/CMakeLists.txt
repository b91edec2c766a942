warpstep_library(PUBLIC magic_enum::magic_enum)
