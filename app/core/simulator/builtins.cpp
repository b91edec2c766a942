// The functions that PTX declares and the driver supplies ("PTX Writer's Guide to Interoperability", System Calls).
#include <algorithm>

#include "core/base/names.h"
#include "core/simulator/device_runtime.h"
#include "core/simulator/print_conversion.h"
#include "core/simulator/scheduler.h"

namespace warpstep::simulator {
namespace {

constexpr std::size_t max_printed = 16U << 20U;

/// CUDA's manual allows `*` only as a width, and `h`, `l` and `ll` only. An H100 prints rubbish for the rest, `%llf`
/// too.
bool is_known_to_a_gpu(std::string_view specification) {
  const auto has = [&](std::string_view part) { return specification.find(part) != std::string_view::npos; };
  const bool is_integer = std::string_view("diouxX").find(specification.back()) != std::string_view::npos;
  return specification.find_first_of("zjtL") == std::string_view::npos && !has(".*") && !has("hh") &&
         (is_integer || !has("ll"));
}

/// The arguments lie one after another, each aligned to its size. Returns how many were used, as device printf does.
/// What a GPU would get wrong is printed as it stands.
std::uint32_t print(const Caller& caller, std::string& out) {
  const std::string format = caller.text_at(caller.argument(0));
  DeviceAddress next = caller.argument(1);
  std::uint32_t used = 0;
  const auto pass = [&](std::uint32_t size) {
    next = align_up(next, size) + size;
    ++used;
    return next - size;
  };
  const auto take = [&](std::uint32_t size) { return caller.load(pass(size), size); };
  for (std::size_t at = 0; at < format.size(); ++at) {
    const std::size_t end =
        format[at] == '%' ? format.find_first_not_of("-+ #0123456789.*hlzjtL", at + 1) : std::string::npos;
    if (end == std::string::npos) {
      out += format[at];
      continue;
    }
    const std::string_view written = std::string_view(format).substr(at, end - at + 1);
    at = end;
    const auto is = [&](std::string_view letters) { return letters.find(written.back()) != std::string_view::npos; };
    const bool is_real = is("eEfFgGaA");
    const bool is_wide = written.find_first_of("lzjt") != std::string_view::npos;
    if (!is_real && !is("diouxXcps")) {
      out += is("%") ? "%" : written;
      continue;
    }
    const std::uint32_t size = is_real || is("ps") || (is_wide && !is("c")) ? 8 : 4;
    if (used >= max_printf_arguments || !is_known_to_a_gpu(written)) {
      caller.warp.grid->tell(&Observer::on_bad_format, caller.warp.actor(caller.op, 1U << caller.lane), written, used);
      for (auto stars = std::ranges::count(written, '*'); stars > 0; --stars) pass(4);
      pass(size);
      out += written;
      continue;
    }
    std::string specification;
    for (const char byte : written)
      specification += byte == '*' ? std::to_string(static_cast<int>(take(4))) : std::string(1, byte);
    const std::uint64_t value = take(size);
    if (is("s")) {
      out += is_wide ? specification : PrintConversion(specification).of_text(caller.text_at(value));
    } else {
      out += PrintConversion(specification).of_bits(value);
    }
  }
  return used;
}

std::string index_text(Dim3 index) {
  return "[" + std::to_string(index.x) + "," + std::to_string(index.y) + "," + std::to_string(index.z) + "]";
}

/// In the form that the driver prints.
std::string assertion_message(const Caller& caller) {
  const ThreadAt at = caller.warp.describe(caller.op, caller.lane);
  return caller.text_at(caller.argument(1)) + ":" + std::to_string(caller.argument(2)) + ": " +
         caller.text_at(caller.argument(3)) + ": block: " + index_text(at.block) +
         ", thread: " + index_text(at.thread) + " Assertion `" + caller.text_at(caller.argument(0)) + "` failed.\n";
}

void print_call(const Caller& caller) {
  std::string text;
  caller.give(print(caller, text));
  std::string& printed = caller.warp.grid->outcome.printed;
  if (printed.size() < max_printed) printed += text;
}

void malloc_call(const Caller& caller) { caller.give(caller.warp.grid->request.heap->allocate(caller.argument(0))); }

void free_call(const Caller& caller) { release_block(caller); }

}  // namespace

bool release_block(const Caller& caller) {
  Grid& grid = *caller.warp.grid;
  const DeviceAddress address = caller.argument(0);
  if (address == 0 || grid.request.heap->release(address)) return true;
  const std::function<StrayAccess()> describe = [&] {
    const DeviceHeap::Block* block = DeviceHeap::holds(address) ? grid.request.heap->near(address) : nullptr;
    return StrayAccess{StrayKind::bad_free, AccessKind::write,
                       (block != nullptr ? block->buffer : Buffer()).place(address, 0),
                       caller.warp.describe(caller.op, caller.lane), 1};
  };
  grid.tell(&Observer::on_stray, caller.warp.site(caller.op), false, describe);
  return false;
}

void call_builtin(Warp& warp, const Op& op, const std::string& name, const CallSite& site, LaneMask lanes) {
  if (name == "__assertfail") {
    std::string messages;
    for_each_lane(lanes, [&](std::uint32_t lane) { messages += assertion_message({warp, op, site, lane}); });
    warp.end_launch(op, lanes, End::assertion, messages);
  }
  const bool has_heap = warp.grid->request.heap != nullptr;
  const auto call = name == "vprintf"              ? print_call
                    : name == "malloc" && has_heap ? malloc_call
                    : name == "free" && has_heap   ? free_call
                                                   : nullptr;
  DeviceRuntime* runtime = warp.grid->request.device_runtime;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    if (call != nullptr) return call({warp, op, site, lane});
    if (runtime == nullptr || !runtime->call(name, {warp, op, site, lane}))
      warp.end_launch(op, lanes, End::unsupported, "`" + readable_name(public_name(name)) + "` in device code");
  });
}

}  // namespace warpstep::simulator
