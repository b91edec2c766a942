// Where runs come from. The window reaches compilers, processes and the GPU only through this.
#pragma once

#include "core/base/file_watcher.h"
#include "core/base/task_pool.h"
#include "core/course/verdict.h"
#include "core/fixes/tester.h"
#include "core/model/device.h"
#include "core/session/link.h"
#include "core/session/session.h"
#include "core/speed/occupancy.h"
#include "core/speed/times.h"

namespace warpstep::session {

/// What a browser does for the window, which has no folders there.
class WebPage {
 public:
  virtual ~WebPage() = default;
  virtual void choose_recording() const = 0;
  virtual void download_notebook(const course::Lesson& lesson) const = 0;
  virtual void copy_link(const Link& link) const = 0;
};

/// Tells how far slow work is, in a few words.
using TellProgress = std::function<void(const std::string&)>;

/// What takes a stop token is slow, and may be called from any thread. What cannot be done throws UserError.
class Backend {
 public:
  virtual ~Backend() = default;

  /// A problem is reported in the session's state.
  virtual std::unique_ptr<Session> open(const RunRequest& request, TaskPool& pool) const = 0;

  /// Whether it compiles and runs programs, so that they can be edited. Otherwise it opens only recordings.
  virtual bool runs_programs() const = 0;
  /// Null on the desktop.
  virtual const WebPage* page() const { return nullptr; }
  /// Null while the search for a GPU goes on.
  virtual const GpuProbe* gpu() const = 0;
  /// Whether that GPU draws the current OpenGL context, so that snapshots can go straight to its textures.
  virtual bool has_interop() const = 0;
  /// The file that a program reads as standard input when its request names none; or empty.
  virtual std::filesystem::path standard_input() const = 0;

  /// Throws when the file could not be compiled, whatever its code says.
  virtual void check_source(const std::filesystem::path& file) const = 0;
  /// Runs the project's build. A request for each of its programs, or for the one that is named.
  virtual std::vector<BuildRequest> list_programs(const ProjectTarget& target, const std::stop_token& stop) const = 0;
  virtual course::Verdict check_exercise(const course::Exercise& exercise, std::string_view text, std::uint32_t seed,
                                         const std::stop_token& stop) const = 0;
  /// These two make an optimised build of the program that `state` is of. The second runs it.
  virtual speed::Placement place(const State& state, const std::shared_ptr<const Launch>& launch,
                                 const std::stop_token& stop) const = 0;
  virtual speed::Times time(const RunRequest& request, const State& state, const std::stop_token& stop) const = 0;
  /// For a launch with a capture. It uses the optimised build too, where there can be one.
  virtual TimeEstimate estimate(const State& state, const std::shared_ptr<const Launch>& launch,
                                const std::stop_token& stop) const = 0;
  /// For testing fixes: it runs the program again on the simulator, and the files that it writes are thrown away.
  virtual fixes::Runner make_rerunner(const RunRequest& request, const std::stop_token& stop) const = 0;
  /// An HTML page with the viewer and that recording, which opens at `start`.
  virtual std::string make_page(const std::string& name, std::string recording, const Link& start,
                                const std::stop_token& stop, const TellProgress& tell) const = 0;

  /// `on_change` is called from another thread, once the files have been left alone for a moment.
  virtual std::unique_ptr<FileWatcher> make_watcher(std::function<void()> on_change) const = 0;
  /// It is removed, with all that is in it, when the last owner lets go.
  virtual std::shared_ptr<const std::filesystem::path> make_temporary_folder() const = 0;
};

}  // namespace warpstep::session
