#include "core/replay/thread_scope.h"

#include <algorithm>
#include <cstring>

#include "core/base/names.h"
#include "core/simulator/block.h"
#include "core/syntax/debug/numbers.h"

namespace warpstep::replay {
namespace {

using syntax::debug::Datum;
using syntax::debug::Doubt;

/// The built-in variables are said to lie in a row where no data does.
constexpr std::array<std::string_view, 4> built_in_names = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
constexpr std::uint64_t index_size = 3 * sizeof(std::uint32_t);
constexpr AddressRange built_ins{simulator::window::code, built_in_names.size() * index_size};

const Type& index_type() {
  static const Type* const part = syntax::debug::number_type("unsigned");
  static const Type type{TypeKind::record, "dim3", index_size,
                         nullptr,          0,      {{"x", part, 0}, {"y", part, 4}, {"z", part, 8}}};
  return type;
}

bool is_named(const std::string& symbol, std::string_view name) {
  if (symbol.find(name) == std::string::npos) return false;
  const std::string readable = readable_name(symbol);
  return readable == name || readable.ends_with("::" + std::string(name));
}

}  // namespace

simulator::Buffer buffer_at(const simulator::Warp& warp, std::uint32_t lane, Address address) {
  namespace window = simulator::window;
  const simulator::Grid& grid = *warp.grid;
  if (address - window::local < window::size) {
    auto* rows = const_cast<std::uint8_t*>(warp.local.data());
    const std::size_t stride = warp.local_stride;
    return {0, {window::local, stride}, rows + lane * stride, rows + (simulator::warp_size + lane) * stride};
  }
  if (address - window::param < window::size) return grid.parameter_buffer;
  for (const simulator::Buffer& shared : warp.block->shared_buffers) {
    if (shared.range.contains(address)) return shared;
  }
  if (const auto* block = grid.request.heap->near(address); block != nullptr && simulator::DeviceHeap::holds(address))
    return block->buffer;
  const simulator::Buffer* found = grid.request.memory->find(address);
  return found != nullptr ? *found : simulator::Buffer();
}

Datum peek(const simulator::Warp& warp, std::uint32_t lane, AddressRange bytes) {
  const simulator::Buffer buffer = buffer_at(warp, lane, bytes.begin);
  Datum raw;
  if (buffer.bytes == nullptr || bytes.size > sizeof raw.bits || !buffer.range.contains(bytes.begin, bytes.size))
    return Datum::doubtful(Doubt::unavailable, "is not in memory that this launch uses");
  const std::uint64_t offset = bytes.begin - buffer.range.begin;
  const auto is_written = [](std::uint8_t mark) { return mark == simulator::shadow::written; };
  if (buffer.shadow != nullptr && !std::all_of(buffer.shadow + offset, buffer.shadow + offset + bytes.size, is_written))
    return Datum::uninitialized();
  std::memcpy(&raw.bits, buffer.bytes + offset, bytes.size);
  return raw;
}

std::optional<Datum> IndexScope::global(std::string_view name, SourceLocation /*declared*/) {
  const auto found = std::ranges::find(built_in_names, name);
  if (found == built_in_names.end()) return std::nullopt;
  return Datum::at(index_type(), built_ins.begin + (found - built_in_names.begin()) * index_size);
}

Datum IndexScope::load(AddressRange bytes) {
  const std::uint64_t offset = bytes.begin - built_ins.begin;
  if (offset >= built_ins.size || (offset < index_size && !thread)) return Scope::load(bytes);
  const std::array<Dim3, 4> values = {simulator::index_in(shape_.block, thread.value_or(0)),
                                      simulator::index_in(shape_.grid, block_), shape_.block, shape_.grid};
  const Dim3 value = values[offset / index_size];
  return {.bits = std::array{value.x, value.y, value.z}[offset % index_size / sizeof(std::uint32_t)]};
}

ThreadScope::ThreadScope(const Replay& replay, const simulator::Warp& warp, Variables::Visible visible,
                         LaneMask running)
    : IndexScope(replay.launch().shape, warp.block->id.number),
      replay_(replay),
      warp_(warp),
      visible_(std::move(visible)),
      running_(running) {}

bool ThreadScope::is_within(const ptx::SourceVariable& variable) const {
  if (simulator::has_lane(running_, lane())) return true;
  for (const simulator::Path& path : warp_.paths) {
    if (!simulator::has_lane(path.lanes, lane())) continue;
    std::uint32_t pc = path.pc;
    for (const simulator::Frame* frame = path.frame.get(); frame != nullptr; frame = frame->caller.get()) {
      if (frame == visible_.frame) return pc >= variable.begin && pc < variable.end;
      pc = frame->call_pc;
    }
  }
  return false;
}

std::optional<Datum> ThreadScope::local(std::string_view name) {
  const auto found = std::ranges::find_if(visible_.variables,
                                          [&](const Variables::Located& one) { return one.variable->name == name; });
  if (found == visible_.variables.end()) return std::nullopt;
  const Type& type = *found->variable->type;
  if (!is_within(*found->variable))
    return Datum::doubtful(Doubt::out_of_scope, simulator::has_lane(warp_.live, lane())
                                                    ? "is not in scope for this thread, which is on another line"
                                                    : "has no value, since this thread has finished");
  if (found->is_unplaced) return Datum::doubtful(Doubt::unavailable, "is not in nvcc's debug information");
  if (!simulator::has_lane(found->known, lane())) return Datum::uninitialized();
  const std::uint64_t bits = found->bits[lane()];
  if (found->is_in_memory) return Datum::at(type, bits);
  if (!type.is_number() && !type.is_pointer_like())
    return Datum::doubtful(Doubt::unavailable, "is not in nvcc's debug information");
  return Datum{&type, type.size < 8 ? bits & ((std::uint64_t{1} << (8 * type.size)) - 1) : bits};
}

std::optional<Datum> ThreadScope::global(std::string_view name, SourceLocation declared) {
  if (auto built_in = IndexScope::global(name, declared)) return built_in;
  const simulator::Kernel& kernel = replay_.kernel();
  std::optional<Datum> found;
  // Where several functions have one of this name, a symbol starts with that of its own.
  const std::string_view function =
      visible_.frame == nullptr ? "" : std::string_view(visible_.frame->routine->function->name);
  for (std::size_t i = 0; i < kernel.shared.size(); ++i) {
    const ptx::Variable& variable = *kernel.shared[i].declared;
    const bool is_own = function.size() > 2 && variable.name.find(function.substr(2)) != std::string::npos;
    if (variable.source.name == name && variable.type != nullptr && (!found || is_own))
      found = Datum::at(*variable.type, simulator::window::shared_start(i));
  }
  if (found) return found;
  for (const SymbolPlace& symbol : replay_.capture().setting.symbols) {
    const auto variable = kernel.module->variables.find(symbol.name);
    if (variable != kernel.module->variables.end() && variable->second.type != nullptr && is_named(symbol.name, name))
      return Datum::at(*variable->second.type, symbol.address);
  }
  return std::nullopt;
}

Datum ThreadScope::load(AddressRange bytes) {
  return built_ins.contains(bytes.begin) ? IndexScope::load(bytes) : peek(warp_, lane(), bytes);
}

std::string ThreadScope::name_at(AddressRange buffer) const {
  const std::vector<simulator::SharedVariable>& shared = replay_.kernel().shared;
  if (const std::uint64_t index = simulator::window::shared_index(buffer.begin); index < shared.size())
    return shared[index].declared->source.name;
  for (const Argument& argument : replay_.launch().arguments) {
    if (argument.bytes.size() == sizeof(Address) &&
        std::memcmp(argument.bytes.data(), &buffer.begin, sizeof(Address)) == 0)
      return argument.name;
  }
  return "";
}

std::optional<syntax::debug::Extent> ThreadScope::extent_at(Address address) {
  const simulator::Buffer buffer = buffer_at(warp_, lane(), address);
  // A thread's local memory and the parameters are each one buffer, whatever they hold.
  if (buffer.bytes == nullptr || address - simulator::window::local < 2 * simulator::window::size) return std::nullopt;
  return syntax::debug::Extent{buffer.range, name_at(buffer.range)};
}

}  // namespace warpstep::replay
