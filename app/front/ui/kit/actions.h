// What the learner can do, in one table that gives the keys, the buttons and the help screen. Keys that only move
// within a text, a menu or a dialog are that widget's own.
#pragma once

#include <imgui.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/base/platform.h"

namespace warpstep::ui {

// clang-format off
enum class Icon : std::uint8_t {
  none, first, back, play, pause, forward, last, stop, resume, resume_back, over, back_over, into, out, back_out, find
};
// clang-format on

struct Action {
  using Keys = std::array<ImGuiKeyChord, 3>;

  const char* meaning = "";  ///< Empty for the second axis of the action before it, with which it shares a row of help.
  Keys keys{};               ///< The first is the one that is shown.
  const char* label = "";    ///< Of its button.
  Icon icon = Icon::none;
  Keys back{};    ///< For the other way, if it has two. Such an action repeats while its key is held.
  int count = 1;  ///< Of consecutive keys, which each choose one of several things.
  bool works_under_menu = false;
  const char* heading = "";
};

class Actions {
  static constexpr ImGuiKeyChord ctrl = ImGuiMod_Ctrl, shift = ImGuiMod_Shift, alt = ImGuiMod_Alt;
  static constexpr ImGuiKeyChord left = ImGuiKey_LeftArrow, right = ImGuiKey_RightArrow, up = ImGuiKey_UpArrow,
                                 down = ImGuiKey_DownArrow;
  /// In place of Ctrl, for the keys that a browser keeps for its tabs.
  static constexpr ImGuiKeyChord ctrl_or_shift = is_in_browser ? shift : ctrl;

  const char* heading(const char* title) { return heading_ = title; }
  Action add(Action action) {
    action.heading = heading_;
    return all.emplace_back(action);
  }
  /// Elsewhere it has no key, and is not in the help.
  Action only(bool is_offered, Action action) {
    if (is_offered) return add(action);
    action.keys = action.back = {};
    return action;
  }
  Action desktop(const Action& action) { return only(!is_in_browser, action); }
  Action two_way(const char* meaning, Action::Keys on, Action::Keys back) {
    return add({.meaning = meaning, .keys = on, .back = back});
  }

  const char* heading_ = "";

 public:
  std::vector<Action> all;  ///< In the order below.

  const char* const moving_heading = heading("Moving");
  const Action step_on = add({"One step on", {right, ImGuiKey_PageDown}, "Step", Icon::forward});
  const Action step_back = add({"One step back", {left, ImGuiKey_PageUp}, "Back", Icon::back});
  const Action play = add({"Play or pause", {ImGuiKey_Space}, "Play", Icon::play});
  const Action first = add({"To the first step", {ImGuiKey_Home}, "First", Icon::first});
  const Action last = add({"Run to the end", {ImGuiKey_End}, "Last", Icon::last});
  const Action select_line = two_way("Select a line", {down}, {up});
  const Action run_to_line = add({"Run to the selected line", {ImGuiKey_Enter}});
  const Action finding = two_way("The next finding, or the one before", {ImGuiKey_F}, {shift | ImGuiKey_F});
  const Action next_file = add({"Show the next source file", {ImGuiKey_O}});
  const Action stop = add({"Stop a program that runs on", {ImGuiKey_Escape}, "Stop", Icon::stop});
  const Action restart =
      add({"Run it again, from the file as it is now", {ImGuiKey_R, ctrl | shift | ImGuiKey_F5}, "Restart"});

  const char* const debugging_heading = heading("Debugging");
  const Action breakpoint = add({"Set or remove a breakpoint", {ImGuiKey_F9}});
  const Action condition = add({"Give it a condition", {shift | ImGuiKey_F9}});
  const Action clear_breakpoints = add({"Remove all breakpoints", {ctrl | shift | ImGuiKey_F9}});
  const Action resume = add({"Continue to a breakpoint", {ImGuiKey_F5}, "Continue", Icon::resume});
  const Action resume_back = add({"Back to a breakpoint", {ImGuiKey_F7}, "Reverse", Icon::resume_back});
  const Action step_over = add({"Step over", {ImGuiKey_F10}, "Step over", Icon::over});
  const Action back_over = add({"Step back over", {shift | ImGuiKey_F10}, "Back over", Icon::back_over});
  const Action step_into = add({"Step into a call or a kernel", {ImGuiKey_F11}, "Step into", Icon::into});
  const Action step_out = add({"Step out", {shift | ImGuiKey_F11}, "Step out", Icon::out});
  const Action back_out = add({"Back to the call", {ctrl | shift | ImGuiKey_F11}, "Back out", Icon::back_out});
  const Action watch = add({"Watch an expression", {ctrl_or_shift | ImGuiKey_W}, "Watch"});
  const Action go_to = add({"Go to a line, thread or element", {ctrl | ImGuiKey_G}, "Go to"});
  const Action launches = add({"List the launches", {ctrl | ImGuiKey_L}, "Launches"});
  const Action find = add({"Find in the source", {ctrl | ImGuiKey_F}, "Find", Icon::find});
  const Action next_match = two_way("The next match, or the one before", {ImGuiKey_F3}, {shift | ImGuiKey_F3});

  const char* const lesson_heading = heading("A lesson");
  const Action next_note = add({"Run on to the next note", {ImGuiKey_N}, "Next"});
  const Action previous_note = add({"Back to the previous note", {ImGuiKey_P}, "Previous note", Icon::back});
  const Action answer = add({.meaning = "Answer a question", .keys = {shift | ImGuiKey_A}, .count = 4});
  const Action reveal = add({"Show the answer", {ImGuiKey_Q}, "Reveal"});
  const Action program_tab = add({.meaning = "Open one of its programs", .keys = {ImGuiKey_1}, .count = 9});
  const Action diff_tab = add({"The programs side by side", {ImGuiKey_0}});
  const Action next_tab =
      two_way("Another tab", {ctrl_or_shift | ImGuiKey_PageDown}, {ctrl_or_shift | ImGuiKey_PageUp});
  const Action slide =
      two_way("Move a slider", {ImGuiKey_KeypadAdd, ImGuiKey_Equal}, {ImGuiKey_Minus, ImGuiKey_KeypadSubtract});
  const Action next_slider = add({"Pick another slider", {ImGuiKey_Backslash}});
  const Action exercise = add({is_in_browser ? "Open the exercise" : "Open the exercise, or check your answer",
                               {ctrl_or_shift | ImGuiKey_T},
                               "Check my answer"});
  const Action hint = add({"A hint, and then the solution", {ctrl | ImGuiKey_H}});
  const Action use_solution =
      desktop({"Edit the solution; your text is backed up", {ctrl | shift | ImGuiKey_H}, "Put it in the editor"});
  const Action step_case = desktop({"Step through the case that failed", {ctrl | shift | ImGuiKey_T}, "Step through"});

  const char* const diff_heading = heading("The diff");
  const Action next_change = two_way("The next change", {ImGuiKey_N}, {shift | ImGuiKey_N});
  const Action next_pair = two_way("The next two programs", {ImGuiKey_Tab}, {shift | ImGuiKey_Tab});

  const char* const code_heading = heading(is_in_browser ? "Files and links" : "Your own code");
  const Action edit = desktop({"Edit the program here", {ctrl | ImGuiKey_E}, "Edit"});
  const Action run = desktop({"Save, and run it again", {ctrl | ImGuiKey_Enter, ctrl | ImGuiKey_R}, "Run"});
  const Action save = desktop({"Save", {ctrl | ImGuiKey_S}});
  const Action next_remark = desktop({"In the editor, the next error", {ImGuiKey_F8}});
  const Action test_fix = desktop({"Look for a fix, and test it on a copy", {ctrl | ImGuiKey_Period}, "Find a fix"});
  const Action apply_fix = desktop({"Apply the tested fix, or undo it", {ctrl | shift | ImGuiKey_Period}, "Apply"});
  const Action harness = desktop({"Write a main for a file that has none", {ctrl | ImGuiKey_M}, "Write a main"});
  const Action edit_next_file = desktop({"Edit the next file", {ctrl | ImGuiKey_Tab}});
  const Action reset = desktop({"Reset the file; yours is backed up", {ctrl | shift | ImGuiKey_R}, "Reset"});
  const Action input = desktop({"The arguments and standard input", {ctrl | ImGuiKey_I}, "Input"});
  const Action open =
      add({is_in_browser ? "Open a recording" : "Open a program of your own", {ctrl | ImGuiKey_O}, "Open a file"});
  const Action scratch = desktop({"A blank program to try things in", {ctrl | ImGuiKey_N}, "Scratch program"});
  const Action record = desktop({"Save a recording of this run", {ctrl | shift | ImGuiKey_S}, "Record"});
  const Action share =
      desktop({"Save this run as a page that opens in any browser", {ctrl | shift | ImGuiKey_E}, "Share"});
  const Action copy_link = only(is_in_browser, {"Copy a link to this step", {shift | ImGuiKey_L}, "Copy link"});

  const char* const kernel_heading = heading("Inside a kernel");
  const Action kernel = add({"Into the launch, and back out", {ImGuiKey_I}, "Into kernel"});
  const Action kernel_view = two_way("Grid, Warp, Speed or Races", {ImGuiKey_Tab}, {shift | ImGuiKey_Tab});
  const Action next_launch = add({"The next launch", {ImGuiKey_N}, "Next launch", Icon::forward});
  const Action previous_launch = add({"The launch before", {ImGuiKey_P}, "Previous launch", Icon::back});

  const char* const grid_heading = heading("Grid");
  const Action thread_across = two_way("Choose a thread", {right}, {left});
  const Action thread_down = two_way("", {down}, {up});
  const Action block_across = two_way("Move by blocks", {shift | right}, {shift | left});
  const Action block_down = two_way("", {shift | down}, {shift | up});
  const Action enter_thread = add({"Step inside that thread", {ImGuiKey_Enter}});
  const Action zoom_in = add({"Zoom in", {ImGuiKey_KeypadAdd, ImGuiKey_Equal, shift | ImGuiKey_Equal}, "+"});
  const Action zoom_out = add({"Zoom out", {ImGuiKey_Minus, ImGuiKey_KeypadSubtract}, "−"});
  const Action play_launch = add({"Watch the output being written", {ImGuiKey_Space}, "Play the launch"});
  const Action end_launch = add({"Stop watching", {ImGuiKey_End}, "To the end"});
  const Action first_mistake = add({"To the first mistake", {ImGuiKey_F}});
  const Action gpu_result = add({"The GPU's result beside the replay's", {ImGuiKey_U}, "Show the GPU's result"});

  const char* const warp_heading = heading("Warp");
  const Action barrier = add({"Run past the next barrier", {ImGuiKey_Y}, "Past barrier"});
  const Action warp = two_way("Another warp", {shift | down}, {shift | up});
  const Action next_block = add({"The next block", {shift | right}, "Next block", Icon::forward});
  const Action previous_block = add({"The block before", {shift | left}, "Previous block", Icon::back});
  const Action lane = two_way("Choose a lane, and light its cells", {ctrl | right}, {ctrl | left});
  const Action sectors = add({"Variables, or sectors and banks", {ImGuiKey_U}});
  const Action step_access = add({"The step's next access", {shift | ImGuiKey_U}});

  const char* const races_heading = heading("Speed and Races");
  const Action choose_row = two_way("Choose a line, or a schedule", {down}, {up});
  const Action line_access = add({"The line's next load or store", {ImGuiKey_A}});
  const Action worst_line = add({"The line that wastes most", {ImGuiKey_W}, "Worst line"});
  const Action compare = add({"Compare with another launch", {ImGuiKey_C}, "Compare"});
  const Action compared_program = add({"The next program to compare with", {ImGuiKey_O}});
  const Action next_compared =
      add({"Its next kernel or shape", {ImGuiKey_RightBracket}, "Next to compare", Icon::forward});
  const Action previous_compared =
      add({"Its previous kernel or shape", {ImGuiKey_LeftBracket}, "Previous to compare", Icon::back});
  const Action run_on = add({"Run on, for a later launch", {ImGuiKey_E}, "Run on"});
  const Action time = add({"Time it on the GPU", {ImGuiKey_G}});

  const char* const buffers_heading = heading("Buffers");
  const Action next_buffer = add({"Select the next buffer", {ImGuiKey_B}});
  const Action enlarge = add({"Show the selected buffer alone", {ImGuiKey_M}, "Enlarge"});
  const Action zoom_cells = two_way("Zoom out or in", {ImGuiKey_Z}, {ImGuiKey_X});
  const Action pan_across = two_way("Pan", {ImGuiKey_D}, {ImGuiKey_A});
  const Action pan_down = two_way("", {ImGuiKey_S}, {ImGuiKey_W});
  const Action link = add({"Zoom and pan all pictures together", {ImGuiKey_K}, "Link"});
  const Action columns = two_way("Row width", {ImGuiKey_RightBracket}, {ImGuiKey_LeftBracket});
  const Action slice = two_way("Slice", {ImGuiKey_Period}, {ImGuiKey_Comma});
  const Action cell_across = two_way("Choose a cell", {alt | right}, {alt | left});
  const Action cell_down = two_way("", {alt | down}, {alt | up});
  const Action far_across = two_way("Move by 16 cells", {alt | shift | right}, {alt | shift | left});
  const Action far_down = two_way("", {alt | shift | down}, {alt | shift | up});
  const Action history = add({"Ask who wrote the cell", {ImGuiKey_H}});
  const Action view_menu = add({"Rows, slices, members, image or plot", {ImGuiKey_V}, "View"});
  const Action colours = add({"The colour scale", {ImGuiKey_C}});
  const Action export_cells = add({"Save as PNG, CSV or NPY", {ImGuiKey_E}, "Export"});
  const Action difference = add({"Subtract an earlier or other version", {ImGuiKey_G}, "Difference"});
  const Action pin = add({"Compare other steps with this one", {shift | ImGuiKey_G}, "Pin this step"});
  const Action expected = add({"Compare with the expected result", {shift | ImGuiKey_E}, "Compare"});
  const Action first_wrong = add({"To the thread that wrote the first wrong element", {shift | ImGuiKey_H}});
  const Action next_base = add({"The next thing to subtract", {ctrl | shift | ImGuiKey_G}});

  const char* const streams_heading = heading("Streams");
  const Action streams = add({"Lay the work out by its order", {ImGuiKey_J}, "Streams"});
  const Action next_work = two_way("Select a piece of work", {ImGuiKey_Tab}, {shift | ImGuiKey_Tab});
  const Action work_along = two_way("Move along and across streams", {alt | ImGuiKey_D}, {alt | ImGuiKey_A});
  const Action work_across = two_way("", {alt | ImGuiKey_S}, {alt | ImGuiKey_W});
  const Action take_turns = add({"Whether copies take turns", {shift | ImGuiKey_J}, "Copies take turns"});
  const Action scroll_work = two_way("Scroll the words about it", {alt | ImGuiKey_PageDown}, {alt | ImGuiKey_PageUp});

  const char* const presenting_heading = heading("Presenting");
  const Action present = add({"Large type, for a projector", {shift | ImGuiKey_F5}, "Present"});
  const Action clicker = two_way("Go back, or on", {ImGuiKey_PageDown}, {ImGuiKey_PageUp});
  const Action next_panel = add({"Enlarge another panel", {ImGuiKey_Tab}});
  const Action blank = add({"Blank the screen", {ImGuiKey_Period}});

  const char* const window_heading = heading("The window");
  const Action lessons = add({"To the list of lessons, and back", {ImGuiKey_L}, "Lessons"});
  const Action error_codes = add({"Look up a CUDA error", {ImGuiKey_F2}, "Error codes"});
  const Action help = add({"Keys and help", {ImGuiKey_F1}, "?"});
  const Action help_page =
      two_way("Another page of the help", {ImGuiKey_Tab, ImGuiKey_PageDown}, {shift | ImGuiKey_Tab, ImGuiKey_PageUp});
  const Action confirm = add({"Open what is selected", {ImGuiKey_Enter}});
  const Action close = add({"Close, or go back", {ImGuiKey_Escape}, "Close"});
  const Action dismiss = add({"Dismiss a notice", {ImGuiKey_F4}, "Dismiss"});
  const Action theme = add({"Light or dark", {ImGuiKey_T}});
  const Action scroll_page = two_way("Scroll a page, or move in a list", {down}, {up});
  const Action scroll_words = two_way("Scroll the explanation", {shift | down}, {shift | up});
  const Action scroll_figure = two_way("Scroll the diagram or the table", {ctrl | down}, {ctrl | up});
  const Action scroll_output = two_way("Scroll the program's output", {ctrl | shift | down}, {ctrl | shift | up});
  const Action size =
      desktop({.meaning = "Smaller or larger",
               .keys = {ctrl | ImGuiKey_KeypadAdd, ctrl | ImGuiKey_Equal, ctrl | shift | ImGuiKey_Equal},
               .back = {ctrl | ImGuiKey_Minus, ctrl | ImGuiKey_KeypadSubtract},
               .works_under_menu = true});
  const Action usual_size =
      desktop({.meaning = "The usual size", .keys = {ctrl | ImGuiKey_0}, .works_under_menu = true});
  const Action quit = desktop({.meaning = "Quit", .keys = {ctrl | ImGuiKey_Q}, .works_under_menu = true});
};

extern const Actions actions;

/// "Ctrl E", "Shift ↑ ↓", "1 to 9"
std::string key_name(const Action& action);
std::string key_name(ImGuiKeyChord chord);
/// "Compare (C)"
std::string with_key(const std::string& label, const Action& action);

/// Whether some action has that chord.
bool is_bound(ImGuiKeyChord chord);
/// Whether a menu or a dialog has the keys, and this is not being drawn in it.
bool is_under_menu();
/// Whether the chord was pressed while no text is being typed and no menu has the keys. Keys that move something
/// repeat.
bool pressed(ImGuiKeyChord chord);
bool pressed(const Action& action);
/// 1 for its keys, -1 for those of the way back, and otherwise 0.
int way_of(const Action& action);
/// For the action's key of that number.
bool pressed(const Action& action, std::size_t number);
/// As `pressed`, but once for each press, and the key is then hidden from everything else.
bool take_key(const Action& action);

}  // namespace warpstep::ui
