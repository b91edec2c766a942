warpstep_library(USES model text PRIVATE fmt::fmt third_party::tree_sitter third_party::cuda_grammar)
