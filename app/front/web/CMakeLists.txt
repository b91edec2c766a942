# The viewer for browsers: one HTML file with the window, its fonts and its shaders in it.

warpstep_find_sources()
add_executable(warpstep_web ${sources})
set_target_properties(warpstep_web PROPERTIES UNITY_BUILD ON)
target_include_directories(warpstep_web PRIVATE ${PROJECT_SOURCE_DIR}/app)
target_link_libraries(warpstep_web PRIVATE warpstep_ui fmt::fmt third_party::imgui)
target_precompile_headers(warpstep_web REUSE_FROM warpstep_fmt_header)

set(replaced pthread_create pthread_join pthread_detach pthread_self pthread_mutex_lock pthread_mutex_trylock
             pthread_mutex_unlock pthread_cond_wait pthread_cond_timedwait pthread_cond_signal pthread_cond_broadcast
             __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort)
list(TRANSFORM replaced PREPEND LINKER:--wrap=)
file(GLOB embedded ${PROJECT_SOURCE_DIR}/shaders/* ${WARPSTEP_DESKTOP_BUILD}/share/warpstep/fonts/*)
target_link_options(warpstep_web PRIVATE ${replaced} --no-entry -sENVIRONMENT=web -sMODULARIZE -sEXPORT_NAME=createViewer
  -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2 -sDYNAMIC_EXECUTION=0 -sEXPORTED_RUNTIME_METHODS=ccall,FS
  -sINCOMING_MODULE_JS_API=instantiateWasm,onAbort "--js-library=${CMAKE_CURRENT_SOURCE_DIR}/imports.js"
  "--embed-file=${PROJECT_SOURCE_DIR}/shaders@/share/shaders"
  "--embed-file=${WARPSTEP_DESKTOP_BUILD}/share/warpstep/fonts@/share/fonts")
set_property(TARGET warpstep_web PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/imports.js ${embedded})

set(viewer ${WARPSTEP_DESKTOP_BUILD}/share/warpstep/viewer/viewer.html)
file(GLOB page page/*)
add_custom_command(OUTPUT ${viewer}
  COMMAND esbuild ${CMAKE_CURRENT_SOURCE_DIR}/page/start.js --bundle --minify --log-level=warning --outfile=start.js
  COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/pack.mjs ${CMAKE_CURRENT_SOURCE_DIR}/page/page.html
          $<TARGET_FILE:warpstep_web> start.js ${viewer} ${WARPSTEP_LICENCES}
  DEPENDS warpstep_web pack.mjs ${page} COMMENT "Packing the viewer" VERBATIM)
add_custom_target(viewer ALL DEPENDS ${viewer})
