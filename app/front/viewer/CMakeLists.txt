# The window alone, on recordings. It is not installed: it shows that the window needs nothing of live/.
add_executable(warpstep_viewer main.cpp)
target_link_libraries(warpstep_viewer PRIVATE warpstep_window)
