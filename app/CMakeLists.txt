# Each folder is a target that exports its own headers and no others, so an include against the order of
# docs/architecture.md does not compile.

# Sets `sources` to the C++ files under this folder. Those of one subfolder are compiled together, which is faster.
# A file that comes or goes changes its folder, which CMake notices. CONFIGURE_DEPENDS would leave ninja always with
# work to do.
macro(warpstep_find_sources)
  file(GLOB_RECURSE sources *.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder})
  endforeach()
endmacro()

# The library warpstep_FOLDER. USES names folders, whose headers it may include. PUBLIC and PRIVATE name other libraries.
function(warpstep_library)
  cmake_parse_arguments(PARSE_ARGV 0 arg "MODULE" "" "USES;PUBLIC;PRIVATE")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH wing)
  cmake_path(GET wing FILENAME wing)
  set(exported ${PROJECT_BINARY_DIR}/headers/${name})
  file(MAKE_DIRECTORY ${exported}/${wing})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${exported}/${wing}/${name} SYMBOLIC)
  list(TRANSFORM arg_USES PREPEND warpstep_)
  set(target warpstep_${name})
  warpstep_find_sources()
  if(NOT sources)
    add_library(${target} INTERFACE)
    target_include_directories(${target} INTERFACE ${exported})
    target_link_libraries(${target} INTERFACE ${arg_USES} ${arg_PUBLIC})
    return()
  elseif(arg_MODULE)
    add_library(${target} MODULE ${sources})
  else()
    add_library(${target} STATIC ${sources})
  endif()
  target_include_directories(${target} PUBLIC ${exported})
  target_link_libraries(${target} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WARPSTEP_UNITY} UNITY_BUILD_MODE GROUP)
  if(fmt::fmt IN_LIST arg_PRIVATE)
    target_precompile_headers(${target} REUSE_FROM warpstep_fmt_header)
  else()
    target_precompile_headers(${target} REUSE_FROM warpstep_standard_header)
  endif()
endfunction()

# It loads into programs built by any compiler, so it brings its own C++ library and shows only its entry points.
function(warpstep_preload target)
  target_link_options(${target} PRIVATE -static-libstdc++ LINKER:--no-undefined,--as-needed
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/app/preload/exports.map)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpstep
                        INSTALL_RPATH "" BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${target} DESTINATION lib/warpstep)
endfunction()

# At -O2, g++ 12 leaves most loops over a warp's lanes unvectorised. Those that it turns into memcpy get narrow moves.
set(vectorised $<$<NOT:$<CONFIG:Debug,Fuzz>>:-O3> $<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)
if(EMSCRIPTEN)
  # The rest is optimised for size, and Clang refuses a precompiled header that was.
  set(vectorised -O2 "SHELL:-Xclang -fno-validate-pch")
endif()

file(GLOB lists */*/CMakeLists.txt)
if(EMSCRIPTEN)
  list(FILTER lists INCLUDE REGEX "/(core/[a-z_]+|front/(gl|ui|web))/CMakeLists.txt$")
else()
  list(FILTER lists EXCLUDE REGEX "/front/web/CMakeLists.txt$")
endif()
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
