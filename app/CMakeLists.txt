# One library for each folder. USES lists what it calls; .ci/lint checks that this runs one way.
function(warpstep_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PRIVATE;SOURCES")
  list(TRANSFORM arg_SOURCES REPLACE ".+" "${name}/\\0.cpp")
  add_library(warpstep_${name} STATIC ${arg_SOURCES})
  target_include_directories(warpstep_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(warpstep_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
  set_target_properties(warpstep_${name} PROPERTIES UNITY_BUILD ${WARPSTEP_UNITY})
  if(fmt::fmt IN_LIST arg_PRIVATE)
    target_precompile_headers(warpstep_${name} REUSE_FROM warpstep_fmt_header)
  else()
    target_precompile_headers(warpstep_${name} REUSE_FROM warpstep_standard_header)
  endif()
endfunction()

warpstep_library(model USES magic_enum::magic_enum
  SOURCES channel command contents counterpart device files janitor launch_soundness layout limits names shape source
          step tokens type type_repair value)

# In the learner's process.
warpstep_library(ptx USES warpstep_model
  SOURCES dataflow debug_info declarations dwarf fatbin function_parser lexer linker module parser source_types
          source_variables)
target_include_directories(warpstep_ptx SYSTEM PRIVATE ${dw_INCLUDE_DIR})
warpstep_library(simulator USES warpstep_ptx
  SOURCES access barriers block builtins decoder device_heap kernel launch liveness named_arrays scheduler simplify
          sites unset warp zeroed instructions/arithmetic instructions/atomic_values instructions/bitwise
          instructions/comparison instructions/control instructions/conversion instructions/data_movement
          instructions/lanewise instructions/memory_access instructions/narrow_conversion instructions/narrow_floats
          instructions/packed_integers instructions/packed_reals instructions/warp_exchange)
# Each file of instructions has its own helpers, under the same few names.
get_target_property(instructions warpstep_simulator SOURCES)
list(FILTER instructions INCLUDE REGEX /instructions/)
set_source_files_properties(${instructions} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# PTX says where a multiply and an add are fused, and which way each result is rounded.
target_compile_options(warpstep_simulator PRIVATE -ffp-contract=off -frounding-math)
# Nothing reads the exception flags, and keeping them would leave loops with a choice in them unvectorised.
target_compile_options(warpstep_simulator PRIVATE -fno-trapping-math)
warpstep_library(checks USES warpstep_simulator
  SOURCES batches block_index bounds checked_launch footprint ordering overlaps races requests traffic undo_log)
# At -O2, g++ 12 leaves most loops over a warp's lanes unvectorised. Those that it turns into memcpy get narrow moves.
foreach(target warpstep_simulator warpstep_checks)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O3> $<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)
endforeach()
add_subdirectory(runtime)

# In Warpstep's process.
warpstep_library(text USES warpstep_model PRIVATE fmt::fmt third_party::iconv SOURCES encoding lookalikes)
warpstep_library(toolchain USES warpstep_text PRIVATE fmt::fmt ${CMAKE_DL_LIBS}
  SOURCES advice architectures cache compiler confinement dry_run file_view flags folders installation intermediates
          messages mirror needs nvcc phase_plan phase_store phases process_tree replacements sandbox source_files stamp
          subprocess toolkit workspace)
set_source_files_properties(toolchain/toolkit.cpp PROPERTIES COMPILE_DEFINITIONS
  "WARPSTEP_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR};WARPSTEP_BUILD_NVCC=\"${CUDAToolkit_NVCC_EXECUTABLE}\";WARPSTEP_BUILD_COMPILER=\"${CMAKE_CXX_COMPILER}\"")
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH build_tools)
set_source_files_properties(toolchain/sandbox.cpp PROPERTIES COMPILE_DEFINITIONS WARPSTEP_BUILD_TOOLS="${build_tools}")
warpstep_library(stepper USES warpstep_model third_party::dw PRIVATE fmt::fmt
  SOURCES agent_client breakpoints debug_info guard_faults heap_blocks line_tracker page_cache stepper tracee
          type_reader unwinder watchpoints write_watch)
warpstep_library(timeline USES warpstep_stepper
  SOURCES cuda_blocks launch_keeper memory_recorder output_capture output_tee pages reachability recorder snapshots
          thinning)
warpstep_library(replay USES warpstep_checks
  SOURCES blocks cell_use differences flags lane_memory lines memory playing regions replay schedules step_finder
          stepping survey variables)
warpstep_library(diagnosis USES warpstep_replay PRIVATE fmt::fmt CUDA::cudart_static
  SOURCES bad_formats bad_pointers crashes diagnoser divergences doubtful_calls error_codes error_search evidence
          failed_calls handle_names inside_narration kernel_names kernel_runs leaks line_reader missing_syncs narration
          overlaps races refused_launches sizes slips source_text strays stream_order stream_words symbols tails
          unset_reads)
warpstep_library(speed USES warpstep_replay warpstep_toolchain PRIVATE fmt::fmt CUDA::cudart_static
  SOURCES occupancy tally timing verdict)
add_subdirectory(speed)
warpstep_library(editing USES warpstep_text PRIVATE fmt::fmt
  SOURCES browsing document drafts file_watcher text_buffer typed_words)
warpstep_library(course USES warpstep_diagnosis warpstep_text
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
  SOURCES diff exercise lesson lesson_check measures notes outline parameters progress progress_file quotes trial
          verdict)
warpstep_library(recording USES warpstep_course PRIVATE fmt::fmt nlohmann_json::nlohmann_json third_party::zstd
  SOURCES container plain_paths reader recording soundness tree writer)
warpstep_library(graphics USES warpstep_model third_party::glad glfw
  PRIVATE fmt::fmt CUDA::cudart_static third_party::png ${CMAKE_DL_LIBS}
  SOURCES buffer_texture cell_renderer context export gl_object gpu overlay_image screenshot)
warpstep_library(session USES warpstep_recording warpstep_graphics warpstep_speed warpstep_timeline PRIVATE fmt::fmt
  SOURCES attempt cell_history comparison device_choice inspector overseer player recorded run session speed_study)

warpstep_library(ui USES warpstep_editing warpstep_session PRIVATE fmt::fmt third_party::imgui
  SOURCES access_picture block_panel buffer_tile buffer_tile_labels buffer_tile_pointing buffers_panel cell_camera
          cell_marks cell_reader course_layout desk diagram diagram_layout dialog diff_screen difference_bar
          editor_panel exercise_panel export_dialog finding_card folders_dialog grid_map grid_raster grid_view
          grid_words guide help_screen history_panel home_screen input_dialog input_hint kernel_screen lane_table
          launch_card line_plot memory_panel menu notices open_dialog overlay painter presenter program_screen prose
          races_view record_dialog reference_screen refusal_view run_index run_transport save_report scene slider_bar
          source_panel speed_summary speed_table speed_totals speed_view status_panel step_panel stream_layout
          streams_view text_view theme tile_overlay timeline_panel toolbar tour trust_prompt twin_buffers typing
          use_lights verdict_view view_menu warp_transport warp_view widgets window workbench workspace)

warpstep_library(cli USES warpstep_ui PRIVATE fmt::fmt nlohmann_json::nlohmann_json
  SOURCES check doctor errors grade handout lessons new nvcc_flags report run safe_output speed_report target terminal
          window html/buffer_figure html/markup html/memory_figure html/story)

add_executable(warpstep cli/main.cpp)
target_link_libraries(warpstep PRIVATE warpstep_cli CLI11::CLI11 fmt::fmt)
# Optimising CLI11 takes long. It cannot be -O0: the linker would take this file's std::string for the whole program.
target_compile_options(warpstep PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_DEFINITIONS WARPSTEP_VERSION="${PROJECT_VERSION}")
