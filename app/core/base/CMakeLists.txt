warpstep_library(USES os PUBLIC magic_enum::magic_enum)
