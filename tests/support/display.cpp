#include "support/display.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>

#include "live/os/command.h"
#include "live/os/descriptor.h"

// Last, because it defines macros with common names.
#include <X11/Xutil.h>

namespace warpstep::testing {
namespace {

using Connection = std::unique_ptr<::Display, int (*)(::Display*)>;

Connection connect_to_server() { return {XOpenDisplay(nullptr), XCloseDisplay}; }

/// An empty `panel` stands for all.
std::optional<Box> find_in(const std::string& log, const std::string& panel, const std::string& text) {
  std::istringstream lines(log);
  std::optional<Box> found;
  Box box;
  for (std::string owner, drawn; lines >> box.x >> box.y >> box.width >> box.height >> owner && lines.get() == ' ' &&
                                 std::getline(lines, drawn);) {
    if (!panel.empty() && owner != panel) continue;
    if (drawn == text) return box;
    if (!found && drawn.find(text) != std::string::npos) found = box;
  }
  return found;
}

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& arguments,
                           const std::map<std::string, std::string>& environment) {
  const Command command(arguments, environment);
  const std::filesystem::path program = arguments[0];
  pid_ = fork();
  if (pid_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  command.exec(program);
}

void ChildProcess::kill() const { ::kill(pid_, SIGKILL); }

ChildProcess::~ChildProcess() {
  ::kill(pid_, SIGTERM);
  waitpid(pid_, nullptr, 0);
}

std::filesystem::path Display::tool(const std::string& name) const {
  std::istringstream folders((prefix_ / "bin").string() + ":" + environment("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (std::filesystem::exists(std::filesystem::path(folder) / name)) return std::filesystem::path(folder) / name;
  }
  throw std::runtime_error(name + " was not found. ./run-tests installs it.");
}

Display::Display() {
  std::string name = environment("WARPSTEP_TEST_DISPLAY");
  if (name.empty()) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw std::runtime_error("no pipe");
    const Descriptor answer(ends[0]);
    server_.emplace(std::vector<std::string>{tool("Xvfb"), "-displayfd", std::to_string(ends[1]), "-screen", "0",
                                             "1280x720x24", "-nolisten", "tcp", "-noreset"},
                    std::map<std::string, std::string>());
    close(ends[1]);
    name = ":";
    for (char digit = 0; read(answer.get(), &digit, 1) == 1 && digit != '\n';) name += digit;
  }
  setenv("DISPLAY", name.c_str(), 1);
}

DrivenWindow::DrivenWindow(std::vector<std::string> arguments, std::map<std::string, std::string> environment) {
  if (std::ranges::count(arguments, "--size") == 0) arguments.insert(arguments.begin(), {"--size", "1280x720"});
  arguments.insert(arguments.begin(), installation().prefix / "bin/warpstep");
  environment.insert({{"WARPSTEP_DRAW_LOG", scratch_.write("log", "")},
                      {"XDG_CACHE_HOME", installation().user_cache.parent_path()},
                      {"XDG_DATA_HOME", scratch_.path() / "data"}});
  window_.emplace(arguments, environment);
  // With no window manager, keys go to the window under the pointer.
  point_at(locate("toolbar", "Light"), 0.5, -0.3);
  before_.clear();
  has_looked_ = true;
}

void DrivenWindow::xdotool(std::vector<std::string> arguments) const {
  before_change();
  arguments.insert(arguments.begin(), display_.tool("xdotool"));
  const toolchain::ToolResult result = toolchain::run_tool(arguments);
  if (result.status != 0) throw std::runtime_error("xdotool: " + result.output);
}

void DrivenWindow::press(const std::string& keys) const {
  std::vector<std::string> arguments = {"key"};
  std::istringstream words(keys);
  for (std::string key; words >> key;) arguments.push_back(key);
  xdotool(arguments);
}

void DrivenWindow::point_at(Box box, double across, double down) const {
  xdotool({"mousemove", std::to_string(box.x + static_cast<int>(box.width * across)),
           std::to_string(box.y + static_cast<int>(box.height * down))});
}

void DrivenWindow::click(const std::string& panel, const std::string& text) const {
  point_at(locate(panel, text));
  xdotool({"click", "1"});
}

std::string DrivenWindow::log() const {
  has_looked_ = true;
  return read_file(scratch_.path() / "log");
}

void DrivenWindow::before_change() const {
  if (has_looked_) before_ = log();
  has_looked_ = false;
}

bool DrivenWindow::shows(const std::string& panel, const std::string& text) const {
  return find_in(log(), panel, text).has_value();
}

Box DrivenWindow::locate(const std::string& panel, const std::string& text) const {
  std::optional<Box> box;
  if (comes_true([&] { return (box = find_in(log(), panel, text)).has_value(); })) return *box;
  throw std::runtime_error("`" + text + "` was never drawn in " + panel + ". The window shows:\n" + log());
}

Box DrivenWindow::wait_for(const std::string& panel, const std::string& text) const {
  if (find_in(before_, panel, text)) throw std::runtime_error("`" + text + "` was in " + panel + " before the input.");
  return locate(panel, text);
}

void DrivenWindow::drag_from_nowhere() const {
  const Connection server = connect_to_server();
  const ::Window source = XCreateSimpleWindow(server.get(), DefaultRootWindow(server.get()), 0, 0, 1, 1, 0, 0, 0);
  XDestroyWindow(server.get(), source);
  XEvent event{.xclient = {.type = ClientMessage,
                           .message_type = XInternAtom(server.get(), "XdndPosition", False),
                           .format = 32}};
  event.xclient.data.l[0] = static_cast<long>(source);
  // The window under the pointer.
  ::Window root = 0;
  int place = 0;
  unsigned buttons = 0;
  XQueryPointer(server.get(), DefaultRootWindow(server.get()), &root, &event.xclient.window, &place, &place, &place,
                &place, &buttons);
  XSendEvent(server.get(), event.xclient.window, False, NoEventMask, &event);
}

unsigned DrivenWindow::pixel(int x, int y) const {
  const Connection server = connect_to_server();
  XImage* image = XGetImage(server.get(), DefaultRootWindow(server.get()), x, y, 1, 1, AllPlanes, ZPixmap);
  const unsigned colour = XGetPixel(image, 0, 0) & 0xFFFFFFU;
  XDestroyImage(image);
  return colour;
}

}  // namespace warpstep::testing
