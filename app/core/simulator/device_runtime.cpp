#include "core/simulator/device_runtime.h"

#include <algorithm>
#include <utility>

#include "core/base/names.h"

namespace warpstep::simulator {
namespace {

constexpr std::string_view runtime_prefix = "__cudaCDP2";
/// A kernel that a kernel launches has at most this many bytes of parameters.
constexpr std::uint64_t room_size = 4096;
constexpr DeviceAddress first_room = window::statics + window::size / 2;

constexpr Status out_of_memory = 2;
constexpr Status invalid_configuration = 9;
constexpr Status invalid_direction = 21;

constexpr std::uint64_t per_thread_stream = 2;
constexpr std::uint64_t tail_stream = 3;
constexpr std::uint64_t fire_and_forget_stream = 4;
constexpr std::uint64_t first_handle = 16;

struct ErrorText {
  Status status;
  std::string_view name;
  std::string_view meaning;
};

/// All that these functions return.
constexpr std::array<ErrorText, 6> error_texts = {
    {{0, "cudaSuccess", "no error"},
     {status_invalid_value, "cudaErrorInvalidValue", "invalid argument"},
     {out_of_memory, "cudaErrorMemoryAllocation", "out of memory"},
     {invalid_configuration, "cudaErrorInvalidConfiguration", "invalid configuration argument"},
     {invalid_direction, "cudaErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"},
     {status_too_many_pending, "cudaErrorLaunchPendingCountExceeded",
      "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount"}}};

bool is_special(std::uint64_t stream) { return stream == tail_stream || stream == fire_and_forget_stream; }

/// A stream's number within its launch. Each block has a null stream of its own.
std::uint64_t stream_number(const Caller& caller, std::uint64_t handle) {
  return handle <= per_thread_stream ? ~caller.warp.block->id.number : handle;
}

Dim3 shape_argument(const Caller& caller, std::size_t index) {
  Dim3 shape;
  if (index < caller.site.arguments.size() && caller.site.arguments[index].size == sizeof shape)
    std::memcpy(&shape, caller.slot(caller.site.arguments[index]), sizeof shape);
  return shape;
}

/// Empty unless the address is in the caller's shared or local memory.
std::optional<MemoryPlace> private_place(const Caller& caller, DeviceAddress address) {
  for (const Buffer& buffer : caller.warp.block->shared_buffers) {
    if (buffer.range.contains(address)) return buffer.place(address, 0);
  }
  if (!caller.warp.local_buffer().range.contains(address)) return std::nullopt;
  for (const Frame* frame = caller.warp.frame; frame != nullptr; frame = frame->caller.get()) {
    for (const ptx::LocalArray& array : frame->routine->function->local_arrays) {
      if (address == window::local + frame->local_base + frame->routine->depot + array.offset)
        return MemoryPlace{Storage::local, address, 0, {address, 0}, array.source};
    }
  }
  return MemoryPlace{Storage::local, address};
}

/// Reports it if so. A child faults on a pointer to shared memory, and reads garbage through one to local memory.
bool passes_private_memory(const Caller& caller, const std::string& kernel, DeviceAddress address) {
  const std::optional<MemoryPlace> place = private_place(caller, address);
  if (!place) return false;
  const bool fatal = place->storage == Storage::shared;
  const std::function<StrayAccess()> describe = [&] {
    return StrayAccess{.kind = StrayKind::not_global,
                       .place = *place,
                       .by = caller.warp.describe(caller.op, caller.lane),
                       .count = 1,
                       .fatal = fatal,
                       .child = readable_name(kernel)};
  };
  caller.warp.grid->tell(&Observer::on_stray, caller.warp.site(caller.op), fatal, describe);
  if (fatal) caller.warp.end_launch(caller.op, lane_bit(caller.lane), End::illegal_address);
  return true;
}

bool can_be_launched(const LaunchShape& shape, const ChildLimits& limits) {
  const DeviceInfo device{.max_threads_per_block = 1024,
                          .max_block = {1024, 1024, 64},
                          .max_grid = {INT32_MAX, UINT16_MAX, UINT16_MAX},
                          .shared_per_block = limits.shared_bytes};
  return std::ranges::none_of(check_limits(shape, device), &LimitCheck::broken);
}

Status allocate_block(const Caller& caller) {
  if (caller.argument(1) == 0) return status_invalid_value;
  const DeviceAddress block = caller.warp.grid->request.heap->allocate(caller.argument(1));
  if (block == 0) return out_of_memory;
  caller.store(caller.argument(0), block, sizeof block);
  return 0;
}

}  // namespace

bool uses_device_runtime(const Kernel& kernel) {
  return std::ranges::any_of(kernel.routines,
                             [](const Routine& routine) { return routine.function->name.starts_with(runtime_prefix); });
}

std::string public_name(const std::string& symbol) {
  if (!symbol.starts_with(runtime_prefix)) return symbol;
  return "cuda" + symbol.substr(runtime_prefix.size(), symbol.rfind("_ptsz") - runtime_prefix.size());
}

std::string_view transfer_kernels() {
  static const std::string text = [] {
    const auto kernel = [](const std::string& name, const std::string& fetch) {
      return ".visible .entry " + name + R"((.param .u64 target, .param .u64 source, .param .u64 count) {
  .reg .b32 %r<3>; .reg .b64 %rd<5>; .reg .pred %p;
  ld.param.u64 %rd0, [target]; ld.param.u64 %rd1, [source]; ld.param.u64 %rd2, [count];
  mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x;
  cvt.u64.u32 %rd3, %r2; mad.wide.u32 %rd4, %r0, %r1, %rd3;
  setp.ge.u64 %p, %rd4, %rd2; @%p ret;
  )" + fetch +
             "\n  add.u64 %rd0, %rd0, %rd4; st.u8 [%rd0], %r0; ret;\n}\n";
    };
    return ".version 8.0\n.target sm_75\n.address_size 64\n" +
           kernel("cudaMemcpyAsync", "add.u64 %rd1, %rd1, %rd4; ld.u8 %r0, [%rd1];") +
           kernel("cudaMemsetAsync", "cvt.u32.u64 %r0, %rd1;");
  }();
  return text;
}

DeviceRuntime::Thread DeviceRuntime::thread_of(const Caller& caller) {
  return {caller.warp.block->id.number, caller.warp.index * warp_size + caller.lane};
}

const Buffer* DeviceRuntime::find(DeviceAddress address) {
  const std::uint64_t room = (address - first_room) / room_size;
  return room < rooms_.size() ? &rooms_[room].buffer : memory_.find(address);
}

// It counts as local memory, which no check follows.
DeviceRuntime::Room& DeviceRuntime::take_room() {
  if (free_rooms_.empty()) {
    const DeviceAddress address = first_room + rooms_.size() * room_size;
    Room& room = rooms_.emplace_back(Room{Bytes(2 * room_size)});
    room.buffer = {0, {address, room_size}, room.bytes.data(), room.bytes.data() + room_size, true, Storage::local};
    return room;
  }
  Room& room = *free_rooms_.back();
  free_rooms_.pop_back();
  std::ranges::fill(room.bytes, 0);
  return room;
}

DeviceAddress DeviceRuntime::start_launch(const Caller& caller) {
  constexpr std::size_t max_rooms = 1U << 14U;
  const auto& functions = caller.warp.grid->kernel.module->functions;
  const std::uint64_t position = caller.argument(0) - window::code;
  const ptx::Function* kernel = position < functions.size() ? &std::next(functions.begin(), position)->second : nullptr;
  if (kernel == nullptr || !kernel->is_kernel || !kernel->has_body)
    caller.warp.end_launch(caller.op, lane_bit(caller.lane), End::illegal_address);
  if (free_rooms_.empty() && rooms_.size() >= max_rooms) return 0;
  Room& room = take_room();
  room.kernel = kernel;
  room.shape = {shape_argument(caller, 1), shape_argument(caller, 2), caller.argument(3), 0, kernel->max_threads};
  return room.buffer.range.begin;
}

Status DeviceRuntime::finish_launch(const Caller& caller) {
  const std::uint64_t index = (caller.argument(0) - first_room) / room_size;
  if (index >= rooms_.size() || rooms_[index].kernel == nullptr) return status_invalid_value;
  Room& room = rooms_[index];
  const ptx::Function& kernel = *std::exchange(room.kernel, nullptr);
  free_rooms_.push_back(&room);
  ChildLaunch child{kernel.name, room.shape};
  std::uint64_t offset = 0;
  for (const std::uint32_t parameter : kernel.parameters) {
    const ptx::Variable& variable = kernel.variables[parameter];
    offset = align_up(offset, variable.alignment);
    if (!AddressRange{0, room_size}.contains(offset, variable.size)) return status_invalid_value;
    const std::uint8_t* bytes = room.buffer.bytes + offset;
    const Bytes& argument = child.arguments.emplace_back(bytes, bytes + variable.size);
    for (std::size_t at = 0; variable.alignment >= sizeof(Address) && at + sizeof(Address) <= argument.size();
         at += sizeof(Address)) {
      DeviceAddress address = 0;
      std::memcpy(&address, &argument[at], sizeof address);
      if (room.buffer.shadow[offset + at] == shadow::written && passes_private_memory(caller, kernel.name, address))
        return 0;
    }
    offset += variable.size;
  }
  return submit(caller, std::move(child), caller.argument(1));
}

Status DeviceRuntime::transfer(const Caller& caller, bool is_fill) {
  constexpr std::uint64_t device_to_device = 3;
  constexpr std::uint32_t threads = 256;
  const std::uint64_t size = caller.argument(2);
  if (!is_fill && caller.argument(3) - device_to_device > 1) return invalid_direction;
  if (size > INT32_MAX) return status_invalid_value;
  ChildLaunch child{is_fill ? "cudaMemsetAsync" : "cudaMemcpyAsync",
                    {{static_cast<std::uint32_t>((size + threads - 1) / threads)}, {threads}}};
  for (std::size_t i = 0; i < 3; ++i) {
    const std::uint64_t value = caller.argument(i);
    if (size == 0 || passes_private_memory(caller, child.symbol, value)) return 0;
    std::memcpy(child.arguments.emplace_back(sizeof value).data(), &value, sizeof value);
  }
  return submit(caller, std::move(child), caller.argument(is_fill ? 3 : 4));
}

// On an H200, children end as fast as one thread can launch them, but not as fast as many can. So each thread that
// launches counts as one pending launch. Tail launches cannot start yet, and all count.
Status DeviceRuntime::submit(const Caller& caller, ChildLaunch child, std::uint64_t stream) {
  const LaunchRequest& request = caller.warp.grid->request;
  const bool is_tail = stream == tail_stream;
  const bool needs_room = is_tail || !launchers_.contains(thread_of(caller));
  if (!can_be_launched(child.shape, request.child_limits)) {
    child.status = invalid_configuration;
  } else if (needs_room && launchers_.size() + tail_launches_ >= request.child_limits.pending) {
    child.status = status_too_many_pending;
  } else if (is_tail) {
    ++tail_launches_;
  } else {
    launchers_.insert(thread_of(caller));
  }
  child.stream = stream == fire_and_forget_stream ? first_handle + handles_++ : stream_number(caller, stream);
  child.order = is_tail                                   ? ChildOrder::after_parent
                : waiting_streams_.contains(child.stream) ? ChildOrder::after_siblings
                                                          : ChildOrder::in_stream;
  const Status status = child.status;
  if (request.on_child) request.on_child(caller.warp.actor(caller.op, lane_bit(caller.lane)), std::move(child));
  return status;
}

Status DeviceRuntime::make_handle(const Caller& caller) {
  caller.store(caller.argument(0), first_handle + handles_++, sizeof handles_);
  return 0;
}

Status DeviceRuntime::await_event(const Caller& caller) {
  if (is_special(caller.argument(0))) return status_invalid_value;
  waiting_streams_.insert(stream_number(caller, caller.argument(0)));
  return 0;
}

DeviceAddress DeviceRuntime::error_text(Status status, bool is_name) {
  const auto found = std::ranges::find(error_texts, status, &ErrorText::status);
  const std::string_view text = found == error_texts.end() ? "unrecognized error code"
                                : is_name                  ? found->name
                                                           : found->meaning;
  DeviceAddress& address = texts_[text];
  if (address != 0) return address;
  const Buffer& buffer = take_room().buffer;
  std::ranges::copy(text, buffer.bytes);
  std::fill_n(buffer.shadow, room_size, shadow::written);
  return address = buffer.range.begin;
}

std::optional<Status> DeviceRuntime::perform(std::string_view name, const Caller& caller) {
  constexpr std::uint64_t without_timing = 2;
  const bool has_heap = caller.warp.grid->request.heap != nullptr;
  if (name == "cudaLaunchDeviceV2") return finish_launch(caller);
  if (name == "cudaMemcpyAsync" || name == "cudaMemsetAsync") return transfer(caller, name == "cudaMemsetAsync");
  if (name == "cudaStreamCreateWithFlags") return make_handle(caller);
  if (name == "cudaEventCreateWithFlags")
    return (caller.argument(1) & without_timing) != 0 ? make_handle(caller) : status_invalid_value;
  if (name == "cudaStreamDestroy" || name == "cudaEventDestroy") return 0;
  if (name.starts_with("cudaEventRecord")) return is_special(caller.argument(1)) ? status_invalid_value : 0;
  if (name == "cudaStreamWaitEvent") return await_event(caller);
  if (name == "cudaMalloc" && has_heap) return allocate_block(caller);
  if (name == "cudaFree" && has_heap) return release_block(caller) ? 0 : status_invalid_value;
  if (name != "cudaGetDevice" && name != "cudaGetDeviceCount") return std::nullopt;
  caller.store(caller.argument(0), name == "cudaGetDevice" ? 0 : 1, sizeof(int));
  return 0;
}

bool DeviceRuntime::call(const std::string& symbol, const Caller& caller) {
  if (!symbol.starts_with(runtime_prefix)) return false;
  const std::string name = public_name(symbol);
  if (name == "cudaGetParameterBufferV2") {
    caller.give(start_launch(caller));
  } else if (name == "cudaGetErrorName" || name == "cudaGetErrorString") {
    caller.give(error_text(static_cast<Status>(caller.argument(0)), name == "cudaGetErrorName"));
  } else if (name == "cudaGetLastError" || name == "cudaPeekAtLastError") {
    const auto last = last_errors_.find(thread_of(caller));
    caller.give(last != last_errors_.end() ? last->second : 0);
    if (name == "cudaGetLastError") last_errors_.erase(thread_of(caller));
  } else if (const std::optional<Status> status = perform(name, caller)) {
    caller.give(*status);
    if (*status != 0) last_errors_[thread_of(caller)] = *status;
  } else {
    return false;
  }
  return true;
}

}  // namespace warpstep::simulator
