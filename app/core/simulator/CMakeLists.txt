warpstep_library(USES ptx)
# Each file of instructions has its own helpers, under the same few names.
file(GLOB instructions instructions/*.cpp)
set_source_files_properties(${instructions} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# PTX says where a multiply and an add are fused.
target_compile_options(warpstep_simulator PRIVATE ${vectorised} -ffp-contract=off)
# Nothing reads the exception flags, and keeping them would leave loops with a choice in them unvectorised.
target_compile_options(warpstep_simulator PRIVATE -fno-trapping-math)
