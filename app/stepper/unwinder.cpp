#include "stepper/unwinder.h"

#include <algorithm>

#include "model/names.h"

namespace warpstep::stepper {
namespace {

constexpr std::size_t max_frames = 32;
constexpr int max_depth = 512;
constexpr unsigned rbp = 6;
constexpr unsigned rsp = 7;

// Libraries are unwound by their own tables. Looking for separate debug files would be slow, and may use the network.
const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                  .find_debuginfo = [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*,
                                                       const char*, GElf_Word, char**) { return -1; }};

struct Walk {
  const DebugInfo& debug_info;
  Stack stack;
  int depth = 0;
};

int visit_frame(Dwfl_Frame* state, void* context) {
  Walk& walk = *static_cast<Walk*>(context);
  HostFrame frame;
  bool is_running = false;
  if (!dwfl_frame_pc(state, &frame.pc, &is_running)) return DWARF_CB_ABORT;
  if (!is_running) --frame.pc;
  frame.function = walk.debug_info.function_at(frame.pc);
  if (frame.function == nullptr && walk.stack.frames.empty()) walk.stack.library_pc = frame.pc;
  if (frame.function != nullptr) {
    dwfl_frame_reg(state, rbp, &frame.frame_pointer);
    dwfl_frame_reg(state, rsp, &frame.stack_pointer);
    frame.location = walk.debug_info.location_at(frame.pc);
    walk.stack.frames.push_back(frame);
    if (frame.function->name == "main") return DWARF_CB_ABORT;
  }
  walk.stack.complete = walk.stack.frames.size() < max_frames && ++walk.depth < max_depth;
  return walk.stack.complete ? DWARF_CB_OK : DWARF_CB_ABORT;
}

}  // namespace

Unwinder::Unwinder(pid_t process, const DebugInfo& debug_info)
    : process_(process), debug_info_(debug_info), session_(dwfl_begin(&callbacks), dwfl_end) {}

void Unwinder::find_modules() {
  dwfl_report_begin(session_.get());
  dwfl_linux_proc_report(session_.get(), process_);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  if (!attached_) attached_ = dwfl_linux_proc_attach(session_.get(), process_, true) == 0;
}

Stack Unwinder::unwind(pid_t thread) {
  Walk walk{debug_info_};
  if (attached_) dwfl_getthread_frames(session_.get(), thread, visit_frame, &walk);
  std::ranges::reverse(walk.stack.frames);
  return walk.stack;
}

std::string Unwinder::function_name(Address pc) const {
  Dwfl_Module* module = pc == 0 ? nullptr : dwfl_addrmodule(session_.get(), pc);
  const char* symbol = module == nullptr ? nullptr : dwfl_module_addrname(module, pc);
  if (symbol == nullptr) return "";
  const std::string name = readable_name(symbol);
  return name.starts_with("operator") ? name : name.substr(0, name.find_first_of("<@"));
}

bool Unwinder::in_one_module(Address first, Address second) const {
  return dwfl_addrmodule(session_.get(), first) == dwfl_addrmodule(session_.get(), second);
}

bool Unwinder::imports(Address own_address, std::string_view name) const {
  Dwfl_Module* module = dwfl_addrmodule(session_.get(), own_address);
  for (int i = 0, count = module == nullptr ? 0 : dwfl_module_getsymtab(module); i < count; ++i) {
    GElf_Sym symbol;
    const char* text = dwfl_module_getsym(module, i, &symbol, nullptr);
    const std::string_view found = text == nullptr ? "" : text;
    if (found.substr(0, found.find('@')) == name) return true;
  }
  return false;
}

}  // namespace warpstep::stepper
