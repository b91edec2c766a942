// mov, ld, st and cvta from 9.7.9 Data Movement and Conversion Instructions, and atom and red from 9.7.13.
#include "simulator/access.h"
#include "simulator/instructions/lanewise.h"

namespace warpstep::simulator {
namespace {

using ptx::OperandKind;
using ptx::StateSpace;
using Stored = Types<U8, U16, U32, U64, S8, S16, S32, S64>;

/// Loads and stores move bits; only the sign of an integer matters.
ptx::ScalarType as_integer(ptx::ScalarType type) {
  return type.type_class == ptx::TypeClass::signed_integer ? type : ptx::ScalarType{ptx::TypeClass::bits, type.size};
}

std::span<const ptx::Operand> elements(Decoder& decoder, const ptx::Operand& operand) {
  const std::span<const ptx::Operand> items =
      operand.kind == OperandKind::list ? std::span(operand.items) : std::span(&operand, 1);
  if (items.size() > 4 || !std::has_single_bit(items.size())) throw Undecodable();
  decoder.op.count = items.size();
  return items;
}

template <class T>
void move(Warp& warp, const Op& op, LaneMask lanes) {
  write(warp, op.slots[0], read<T>(warp, op.slots[1]), lanes);
}

/// The variant is the width of a part, in bits.
void pack(Warp& warp, const Op& op, LaneMask lanes) {
  Lanes<U64> whole{};
  for (U32 i = 0; i < op.count; ++i) {
    const auto part = read<U64>(warp, op.slots[1 + i]);
    for (U32 lane = 0; lane < warp_size; ++lane) {
      whole[lane] |= (part[lane] & (~U64{0} >> (64U - op.variant))) << (i * op.variant);
    }
  }
  write(warp, op.slots[0], whole, lanes);
}

void unpack(Warp& warp, const Op& op, LaneMask lanes) {
  const auto whole = read<U64>(warp, op.slots[0]);
  for (U32 i = 0; i < op.count; ++i) {
    write(warp, op.slots[1 + i], each_lane([&](U32 lane) { return whole[lane] >> (i * op.variant); }), lanes);
  }
}

/// Slot 1 gets slot 0 plus the offset.
void add_offset(Warp& warp, const Op& op, LaneMask lanes) {
  auto addresses = read<U64>(warp, op.slots[0]);
  const U64 offset = op.offset + (op.in_frame ? warp.frame->local_base : 0);
  for (U64& address : addresses) address += offset;
  write(warp, op.slots[1], addresses, lanes);
}

/// A clock that ticks once for each warp instruction, so that a loop which waits on it ends.
void read_clock(Warp& warp, const Op& op, LaneMask lanes) {
  write(warp, op.slots[0], each_lane([&](U32) { return warp.block->outcome.warp_instructions; }), lanes);
}

void mov(Decoder& decoder) {
  Op& op = decoder.op;
  const ptx::Operand& to = decoder.operand(0);
  const ptx::Operand& from = decoder.operand(1);
  if (decoder.type().size > 8 || decoder.in.modifiers.size() != 1) throw Undecodable();
  if (to.kind == OperandKind::list || from.kind == OperandKind::list) {
    const bool packs = from.kind == OperandKind::list;
    op.slots[0] = packs ? decoder.destination(to) : decoder.source(from);
    std::size_t slot = 1;
    for (const ptx::Operand& part : elements(decoder, packs ? from : to)) {
      op.slots[slot++] = packs ? decoder.source(part) : decoder.destination(part);
    }
    op.variant = 8 * decoder.type().size / op.count;
    op.run = packs ? pack : unpack;
  } else if (from.kind == OperandKind::variable) {
    decoder.bind_address(from, 0);
    op.slots[1] = decoder.destination(to);
    op.run = add_offset;
  } else if (from.name == "%clock" || from.name == "%clock64" || from.name == "%globaltimer") {
    op.slots[0] = decoder.destination(to);
    op.run = read_clock;
  } else {
    decoder.bind(1, decoder.type());
    op.run = stands_for<bool>(decoder.type()) ? move<bool> : decoder.type().size == 8 ? move<U64> : move<U32>;
  }
}

/// Global, constant and kernel-parameter addresses are generic already.
DeviceAddress window_of(StateSpace space) {
  return space == StateSpace::shared ? window::shared : space == StateSpace::local ? window::local : 0;
}

void cvta(Decoder& decoder) {
  const DeviceAddress base = window_of(decoder.space());
  decoder.bind_address(decoder.operand(1), decoder.in.has("to") ? -base : base);
  decoder.op.slots[1] = decoder.destination(decoder.operand(0));
  decoder.op.run = add_offset;
}

void isspacep(Decoder& decoder) {
  using IsShared = decltype([](U64 address) { return address - window::shared < window::size; });
  using IsLocal = decltype([](U64 address) { return address - window::local < window::size; });
  using IsGlobal = decltype([](U64 address) { return address - window::shared >= 2 * window::size; });
  const std::array<Handler, 3> handlers = {lanewise<IsShared, bool, U64>, lanewise<IsLocal, bool, U64>,
                                           lanewise<IsGlobal, bool, U64>};
  decoder.bind(1, {});
  decoder.op.run = handlers[decoder.choice({"shared", "local", "global"})];
}

/// A lane that strayed without a fault loads zero, and its store is dropped.
template <class T>
void load(Warp& warp, const Op& op, LaneMask lanes) {
  Pointers pointers;
  const LaneMask valid =
      resolve(warp, op, generic_addresses(warp, op), lanes, op.count * sizeof(T), AccessKind::read, pointers);
  for (U32 i = 0; i < op.count; ++i) {
    Lanes<T> values{};
    for_each_lane(valid, [&](U32 lane) { std::memcpy(&values[lane], pointers[lane] + i * sizeof(T), sizeof(T)); });
    write(warp, op.slots[1 + i], values, lanes);
  }
}

template <class T>
void store(Warp& warp, const Op& op, LaneMask lanes) {
  Pointers pointers;
  const LaneMask valid =
      resolve(warp, op, generic_addresses(warp, op), lanes, op.count * sizeof(T), AccessKind::write, pointers);
  for (U32 i = 0; i < op.count; ++i) {
    const auto values = read<T>(warp, op.slots[1 + i]);
    for_each_lane(valid, [&](U32 lane) { std::memcpy(pointers[lane] + i * sizeof(T), &values[lane], sizeof(T)); });
  }
}

void bind_memory_operand(Decoder& decoder, const ptx::Operand& address) {
  if (address.kind != OperandKind::address) throw Undecodable();
  decoder.bind_address(address.items[0], address.value);
}

void ld(Decoder& decoder) {
  bind_memory_operand(decoder, decoder.operand(1));
  std::size_t slot = 1;
  for (const auto& item : elements(decoder, decoder.operand(0))) decoder.op.slots[slot++] = decoder.destination(item);
  decoder.op.run = select(Stored(), as_integer(decoder.type()), []<class T>(T) -> Handler { return load<T>; });
}

void st(Decoder& decoder) {
  bind_memory_operand(decoder, decoder.operand(0));
  std::size_t slot = 1;
  for (const auto& item : elements(decoder, decoder.operand(1))) {
    decoder.op.slots[slot++] = decoder.source(item, decoder.type());
  }
  decoder.op.run = select(Stored(), as_integer(decoder.type()), []<class T>(T) -> Handler { return store<BitsOf<T>>; });
}

enum class Atomic : U8 { add, min, max, exch, cas, inc, dec, bit_and, bit_or, bit_xor };

template <class T>
T updated(Atomic operation, T old, T b, T c) {
  if constexpr (std::same_as<T, float>) {
    return flushed(flushed(old) + flushed(b));
  } else if constexpr (std::same_as<T, double>) {
    return old + b;
  } else {
    switch (operation) {
      case Atomic::add: return BitsOf<T>(old) + BitsOf<T>(b);
      case Atomic::min: return std::min(old, b);
      case Atomic::max: return std::max(old, b);
      case Atomic::cas: return old == b ? c : old;
      case Atomic::inc: return old >= b ? 0 : old + 1;
      case Atomic::dec: return old == 0 || old > b ? b : old - 1;
      case Atomic::bit_and: return old & b;
      case Atomic::bit_or: return old | b;
      case Atomic::bit_xor: return old ^ b;
      default: return b;
    }
  }
}

template <class T>
void atomic(Warp& warp, const Op& op, LaneMask lanes) {
  const auto addresses = generic_addresses(warp, op);
  const auto b = read<T>(warp, op.slots[2]);
  const auto c = read<T>(warp, op.slots[3]);
  Pointers pointers;
  const LaneMask valid = resolve(warp, op, addresses, lanes, sizeof(T), AccessKind::write, pointers);
  resolve(warp, op, addresses, valid, sizeof(T), AccessKind::read, pointers);
  Lanes<T> old{};
  for_each_lane(valid, [&](U32 lane) {
    std::memcpy(&old[lane], pointers[lane], sizeof(T));
    const T result = updated(static_cast<Atomic>(op.variant), old[lane], b[lane], c[lane]);
    std::memcpy(pointers[lane], &result, sizeof(T));
  });
  write(warp, op.slots[1], old, lanes);
}

void atom(Decoder& decoder) {
  Op& op = decoder.op;
  const std::size_t address = decoder.in.opcode == "atom" ? 1 : 0;
  op.variant = decoder.choice({"add", "min", "max", "exch", "cas", "inc", "dec", "and", "or", "xor"});
  if (decoder.type().type_class == ptx::TypeClass::floating && !decoder.in.has("add")) throw Undecodable();
  bind_memory_operand(decoder, decoder.operand(address));
  op.slots[1] = address == 1 ? decoder.destination(decoder.operand(0)) : decoder.sink();
  op.slots[2] = decoder.source(decoder.operand(address + 1), decoder.type());
  if (decoder.in.has("cas")) op.slots[3] = decoder.source(decoder.operand(address + 2), decoder.type());
  op.run = select(Numbers(), decoder.type(), []<class T>(T) -> Handler { return atomic<T>; });
}

}  // namespace

void add_data_movement(OpcodeTable& table) {
  table.insert({{"mov", mov},
                {"cvta", cvta},
                {"isspacep", isspacep},
                {"ld", ld},
                {"ldu", ld},
                {"st", st},
                {"atom", atom},
                {"red", atom}});
}

}  // namespace warpstep::simulator
