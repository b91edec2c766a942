// ld and st from 9.7.9 Data Movement and Conversion Instructions, and atom and red from 9.7.13.
// A lane that strays without a fault loads zero, and its store is dropped.
#include "simulator/access.h"
#include "simulator/instructions/atomic_values.h"
#include "simulator/instructions/lanewise.h"

namespace warpstep::simulator {
namespace {

using Stored = Types<U8, U16, U32, U64, S8, S16, S32, S64>;

/// The shadow of a T that is all written.
template <class T>
constexpr auto all_written = static_cast<BitsOf<T>>(0x0101'0101'0101'0101U * shadow::written);

template <class T>
T read_at(const U8* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
void write_at(U8* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

/// As for_each_lane, but a whole warp is a plain loop.
void for_lanes(LaneMask lanes, auto&& visit) {
  if (lanes != all_lanes) return for_each_lane(lanes, visit);
  for (U32 lane = 0; lane < warp_size; ++lane) visit(lane);
}

/// The same lanes that see the same value twice at one instruction are taken to be waiting for another thread.
void note_poll(Warp& warp, const Op& op, const Part& part, U64 value) {
  const Poll poll{&op, part.lanes, part.buffer.range.begin + part.offsets[first_lane(part.lanes)], value};
  warp.spun = std::exchange(warp.polls[op.pc % warp.polls.size()], poll) == poll;
}

void make_fence(Warp& warp, const Op& op, LaneMask lanes) {
  if (op.fence != Fence::none) warp.grid->tell(&Observer::on_fence, warp.actor(op, lanes));
}

void mark_loaded(Warp& warp, const Op& op, const Part& part, U32 element, U32 size) {
  for_each_lane(part.lanes, [&](U32 lane) {
    warp.frame->unset.set(*warp.frame->routine, op.slots[1 + element], lane,
                          read_unset(warp, op, lane, part.buffer, part.offsets[lane] + element * size, size));
  });
}

template <class T>
void load(Warp& warp, const Op& op, LaneMask lanes) {
  Access access(warp, op, lanes, op.count * sizeof(T), AccessKind::read);
  for (U32 i = 0; i < op.count; ++i) warp.frame->unset.clear(op.slots[1 + i], lanes);
  for (Part part; access.next(part); lanes &= ~part.lanes) {
    for (U32 i = 0; i < op.count; ++i) {
      const U8* bytes = part.buffer.bytes + i * sizeof(T);
      Lanes<T> values{};
      for_lanes(part.lanes, [&](U32 lane) { values[lane] = read_at<T>(bytes + part.offsets[lane]); });
      write(warp, op.slots[1 + i], values, part.lanes);
      if (op.control == Control::poll && i == 0) note_poll(warp, op, part, to_bits(values[first_lane(part.lanes)]));
      if (part.buffer.shadow == nullptr || !part.buffer.is_shadow_exact) continue;
      const U8* marks = part.buffer.shadow + i * sizeof(T);
      U64 doubts = 0;
      for_lanes(part.lanes,
                [&](U32 lane) { doubts |= read_at<BitsOf<T>>(marks + part.offsets[lane]) ^ all_written<T>; });
      if (doubts != 0) mark_loaded(warp, op, part, i, sizeof(T));
    }
    access.announce(part);
  }
  for (U32 i = 0; i < op.count && lanes != 0; ++i) write(warp, op.slots[1 + i], Lanes<T>{}, lanes);
}

template <class T>
void store(Warp& warp, const Op& op, LaneMask lanes) {
  make_fence(warp, op, lanes);
  Access access(warp, op, lanes, op.count * sizeof(T), AccessKind::write);
  for (Part part; access.next(part);) {
    LaneMask unchanged = part.lanes;
    for (U32 i = 0; i < op.count; ++i) {
      const Slot slot = op.slots[1 + i];
      const auto values = read<T>(warp, slot);
      U8* bytes = part.buffer.bytes + i * sizeof(T);
      for_lanes(part.lanes, [&](U32 lane) {
        unchanged &= ~(static_cast<LaneMask>(read_at<T>(bytes + part.offsets[lane]) != values[lane]) << lane);
        write_at(bytes + part.offsets[lane], values[lane]);
      });
      if (part.buffer.shadow != nullptr) {
        U8* marks = part.buffer.shadow + i * sizeof(T);
        for_lanes(part.lanes, [&](U32 lane) { write_at(marks + part.offsets[lane], all_written<T>); });
      }
      for_each_lane(warp.frame->unset.lanes(slot) & part.lanes, [&](U32 lane) {
        write_unset(warp, op, lane, part.buffer, part.offsets[lane] + i * sizeof(T), sizeof(T),
                    warp.frame->unset.get(slot, lane));
      });
    }
    access.announce(part, unchanged);
  }
}

/// Follows what is unset through one lane's atomic operation, before its bytes change.
void mark_updated(Warp& warp, const Op& op, const Part& part, U32 lane, U32 size) {
  const Buffer& buffer = part.buffer;
  const bool is_exchange = op.source->has("exch");
  const Unset old = buffer.shadow != nullptr && buffer.is_shadow_exact
                        ? read_unset(warp, op, lane, buffer, part.offsets[lane], size)
                        : Unset();
  Unset result = warp.frame->unset.get(op.slots[2], lane);
  if (!is_exchange) result = compute_from(warp, op, lane, old ? old : result);
  if (buffer.shadow != nullptr) std::memset(buffer.shadow + part.offsets[lane], shadow::written, size);
  if (result) write_unset(warp, op, lane, buffer, part.offsets[lane], size, result);
  warp.frame->unset.set(*warp.frame->routine, op.slots[1], lane, old);
}

/// The slots are the address, the result and two operands.
template <class T>
void atomic(Warp& warp, const Op& op, LaneMask lanes) {
  make_fence(warp, op, lanes);
  Access access(warp, op, lanes, sizeof(T), AccessKind::write);
  const auto b = read<T>(warp, op.slots[2]);
  const auto c = read<T>(warp, op.slots[3]);
  Lanes<T> old{};
  for (Part part; access.next(part);) {
    const AtomicUpdate update = op.updates[part.buffer.storage == Storage::shared ? 1 : 0];
    LaneMask unchanged = 0;
    for_each_lane(part.lanes, [&](U32 lane) {
      const U8* marks = part.buffer.shadow;
      if (warp.frame->unset.any() || (marks != nullptr && read_at<T>(marks + part.offsets[lane]) != all_written<T>))
        mark_updated(warp, op, part, lane, sizeof(T));
      old[lane] = read_at<T>(part.bytes(lane));
      const auto result = static_cast<T>(update(old[lane], b[lane], c[lane]));
      write_at(part.bytes(lane), result);
      if (result == old[lane]) unchanged |= lane_bit(lane);
    });
    if (op.control == Control::poll && unchanged == part.lanes) note_poll(warp, op, part, old[first_lane(part.lanes)]);
    access.announce(part, unchanged, true);
  }
  write(warp, op.slots[1], old, lanes);
}

/// Loads and stores move bits; only the sign of an integer matters.
ptx::ScalarType as_integer(ptx::ScalarType type) {
  return type.type_class == ptx::TypeClass::signed_integer ? type : ptx::ScalarType{ptx::TypeClass::bits, type.size};
}

void bind_memory_operand(Decoder& decoder, const ptx::Operand& address) {
  const ptx::Instruction& in = decoder.in;
  if (address.kind != ptx::OperandKind::address || in.has("async") || in.has("shared::cluster")) throw Undecodable();
  Op& op = decoder.op;
  decoder.bind_address(address.items[0], address.value);
  op.flow = Flow::own;
  if (in.has("volatile")) op.strength = Strength::volatile_access;
  if (in.has("relaxed") || in.has("acquire") || in.has("release")) op.strength = Strength::atomic;
  if (in.has("release") || in.has("acq_rel")) op.fence = in.has("cta") ? Fence::block : Fence::device;
}

void ld(Decoder& decoder) {
  Op& op = decoder.op;
  bind_memory_operand(decoder, decoder.operand(1));
  std::size_t slot = 1;
  for (const auto& item : decoder.elements(decoder.operand(0))) op.slots[slot++] = decoder.destination(item);
  op.run = select(Stored(), as_integer(decoder.type()), []<class T>(T) -> Handler { return load<T>; });
  if (op.strength != Strength::plain || decoder.in.has("cv") || decoder.in.has("cg")) op.control = Control::poll;
}

void st(Decoder& decoder) {
  Op& op = decoder.op;
  bind_memory_operand(decoder, decoder.operand(0));
  std::size_t slot = 1;
  for (const auto& item : decoder.elements(decoder.operand(1))) op.slots[slot++] = decoder.source(item, decoder.type());
  op.run = select(Stored(), as_integer(decoder.type()), []<class T>(T) -> Handler { return store<BitsOf<T>>; });
  op.is_signal = op.strength != Strength::plain;
}

void atom(Decoder& decoder) {
  Op& op = decoder.op;
  const ptx::Instruction& in = decoder.in;
  const std::size_t address = in.opcode == "atom" ? 1 : 0;
  op.updates = {atomic_update(decoder, ptx::StateSpace::global), atomic_update(decoder, ptx::StateSpace::shared)};
  bind_memory_operand(decoder, decoder.operand(address));
  op.slots[1] = address == 1 ? decoder.destination(decoder.operand(0)) : decoder.sink();
  op.slots[2] = decoder.source(decoder.operand(address + 1), decoder.type());
  if (in.has("cas")) op.slots[3] = decoder.source(decoder.operand(address + 2), decoder.type());
  op.run = select(Types<U16, U32, U64>(), {ptx::TypeClass::bits, decoder.type().size},
                  []<class T>(T) -> Handler { return atomic<T>; });
  op.strength = Strength::atomic;
  op.is_signal = in.has("exch") || in.has("cas");
  if (address == 1 && !in.has("min") && !in.has("max")) op.control = Control::poll;
}

/// Warps take turns on one memory, so every write is at once visible to all. Only the checks care.
void fence(Decoder& decoder) {
  decoder.op.fence = decoder.in.has("cta") ? Fence::block : Fence::device;
  decoder.op.run = make_fence;
}

}  // namespace

void add_memory_access(OpcodeTable& table) {
  table.insert(
      {{"ld", ld}, {"ldu", ld}, {"st", st}, {"atom", atom}, {"red", atom}, {"membar", fence}, {"fence", fence}});
}

}  // namespace warpstep::simulator
