// Threads for a page that has none. std::thread, std::mutex and std::condition_variable work as ever, but the threads
// take turns on the page's own, a few milliseconds at a time, so a long replay does not hold up the page.
//
// A thread can lose its turn in `operator new`, in `share_time`, and where it waits. The main one never does: while it
// waits, it runs the others. A browser without JavaScript Promise Integration runs each thread to its end instead.
#pragma once

namespace warpstep::web {

/// Gives the threads one turn between them. Returns the milliseconds until they need another, or -1 if they need none.
double run_threads();

}  // namespace warpstep::web
