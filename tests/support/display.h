// An X display for tests, and a Warpstep window on it that is driven as a person would drive it.
#pragma once

#include <optional>

#include "support/programs.h"

namespace warpstep::testing {

/// Killed when this is destroyed.
class ChildProcess {
 public:
  ChildProcess(const std::vector<std::string>& arguments, const std::map<std::string, std::string>& environment);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// With a signal that cannot be caught.
  void kill() const;

 private:
  int pid_;
};

/// Starts an Xvfb, from WARPSTEP_DISPLAY_PREFIX or PATH, and points this process's environment at it.
/// WARPSTEP_TEST_DISPLAY names a display to use instead, such as one that a GPU draws.
class Display {
 public:
  Display();
  std::filesystem::path tool(const std::string& name) const;

 private:
  std::filesystem::path prefix_ = environment("WARPSTEP_DISPLAY_PREFIX");
  std::optional<ChildProcess> server_;
};

struct Box {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

/// A `panel` is the word that the window's painter was named with, such as "source", "memory" or "toolbar".
class DrivenWindow {
 public:
  /// What it saves goes to a folder of its own, unless `environment` sets XDG_DATA_HOME.
  explicit DrivenWindow(std::vector<std::string> arguments, std::map<std::string, std::string> environment = {});

  void press(const std::string& keys) const;
  /// `across` and `down` are shares of the box.
  void point_at(Box box, double across = 0.5, double down = 0.5) const;
  void click(const std::string& panel, const std::string& text) const;
  void xdotool(std::vector<std::string> arguments) const;

  /// Call before changing something that the window watches. Keys and clicks do it by themselves.
  void before_change() const;
  /// Waits until the panel draws a piece of text that holds `text`; one that is equal to it is preferred. Throws on
  /// timeout, and if the panel had it before the latest input, since it would then show nothing about that input.
  Box wait_for(const std::string& panel, const std::string& text) const;
  /// The same for text that may have been there, to point at it or measure it.
  Box locate(const std::string& panel, const std::string& text) const;
  /// These do not wait. After a `wait_for`, they check what the input has left as it was, or has taken away.
  bool shows(const std::string& panel, const std::string& text) const;
  bool shows_anywhere(const std::string& text) const { return shows("", text); }
  /// Drags a file over it from a window that has closed, so that the X server refuses its answer.
  void drag_from_nowhere() const;
  /// As 0xRRGGBB, from the X server: what a person would see.
  unsigned pixel(int x, int y) const;

 private:
  std::string log() const;

  mutable std::string before_;      ///< The log as the latest run of inputs found it.
  mutable bool has_looked_ = true;  ///< Since that input.
  Display display_;
  Scratch scratch_;
  std::optional<ChildProcess> window_;
};

}  // namespace warpstep::testing
