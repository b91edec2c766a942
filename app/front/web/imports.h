// What imports.js provides.
#pragma once

extern "C" {
/// Calls the method of that name of the page's script, and returns its number, or 0.
int ask_page(const char* what, const char* text = "");

bool has_promise_integration();
/// Calls `run_thread`, or goes on from where that thread paused. Returns when it has paused or ended.
void resume_thread(int id);
void pause_thread(int id);
/// Pauses the caller until WebGL has done all that it was given.
void pause_for_gpu();
}
