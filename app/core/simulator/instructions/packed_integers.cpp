// Words taken as several small integers: 9.7.18.2 SIMD Video Instructions, dp4a, dp2a, cvt.pack and the 16x2 types.
#include "core/simulator/instructions/rows.h"

namespace warpstep::simulator {
namespace {

/// The type of each part of a word.
struct Part {
  U8 width = 32;
  bool is_signed = false;

  S64 most() const { return static_cast<S64>(low_bits(width - (is_signed ? 1 : 0))); }
  S64 clamped(S64 value) const { return std::clamp(value, is_signed ? -most() - 1 : 0, most()); }
  U32 placed(S64 value, U32 index) const { return (value & low_bits(width)) << (index * width); }
  S64 at(U32 word, U32 index) const {
    const auto bits = static_cast<S64>((word >> (index * width)) & low_bits(width));
    return bits > most() ? bits - (S64{1} << width) : bits;
  }
};

Part part_of(ptx::ScalarType type, U8 width) { return {width, type.type_class == ptx::TypeClass::signed_integer}; }

struct Operation {
  std::string_view name;
  S64 (*compute)(S64 a, S64 b);
};

constexpr std::array<Operation, 7> operations = {{
    {"add", [](S64 a, S64 b) { return a + b; }},
    {"sub", [](S64 a, S64 b) { return a - b; }},
    {"avrg", [](S64 a, S64 b) { return (a + b + (a + b >= 0 ? 1 : 0)) >> 1; }},
    {"absdiff", [](S64 a, S64 b) { return std::abs(a - b); }},
    {"min", [](S64 a, S64 b) { return std::min(a, b); }},
    {"max", [](S64 a, S64 b) { return std::max(a, b); }},
    {"set", [](S64 a, S64 b) -> S64 { return relation(a, b); }},
}};

enum class Finish : U8 { wrap, saturate, rectify, accumulate };

struct Options {
  Part result;
  Part a;
  Part b;
  Finish finish = Finish::wrap;
  U8 relations = 0;  ///< Only for vset.
};

/// The variant is an index into `operations`.
void on_parts(Warp& warp, const Op& op, LaneMask lanes) {
  const auto options = options_of<Options>(op);
  const auto a = read<U32>(warp, op.slots[1]);
  const auto b = read<U32>(warp, op.slots[2]);
  auto results = options.finish == Finish::accumulate ? read<U32>(warp, op.slots[3]) : Lanes<U32>{};
  for_each_lane(lanes, [&](U32 lane) {
    for (U32 i = 0; i * options.a.width < 32; ++i) {
      S64 value = operations[op.variant].compute(options.a.at(a[lane], i), options.b.at(b[lane], i));
      if (options.relations != 0) value = (value & options.relations) != 0 ? 1 : 0;
      if (options.finish == Finish::saturate) value = options.result.clamped(value);
      if (options.finish == Finish::rectify) value = std::max<S64>(value, 0);
      results[lane] += options.finish == Finish::accumulate ? value : options.result.placed(value, i);
    }
  });
  write(warp, op.slots[0], results, lanes);
}

void bind_parts(Decoder& decoder, std::string_view operation, std::size_t sources, Options options) {
  const ptx::Instruction& in = decoder.in;
  if (in.has("sat") && (in.has("add") || in.has("relu"))) throw Undecodable();
  if (in.has("sat")) options.finish = Finish::saturate;
  if (in.has("relu")) options.finish = Finish::rectify;
  if (in.has("add")) options.finish = Finish::accumulate;
  decoder.bind(sources, {});
  decoder.op.variant = std::ranges::find(operations, operation, &Operation::name) - operations.begin();
  set_options(decoder.op, options);
  decoder.op.run = on_parts;
}

/// vadd2, vset4 and the like. An operand with a selector, such as `a.b0123`, names no register, and so is refused.
void video(Decoder& decoder) {
  const std::string_view opcode = decoder.in.opcode;
  const std::string_view operation = opcode.substr(1, opcode.size() - 2);
  const auto part = [&](std::size_t index) { return part_of(decoder.type(index), opcode.ends_with('2') ? 16 : 8); };
  if (operation == "set") {
    allow(decoder, "eq ne lt le gt ge add", 2);
    bind_parts(decoder, operation, 3, {part(0), part(0), part(1), Finish::wrap, comparison_of(decoder.in).relations});
  } else {
    allow(decoder, "sat add", 3);
    bind_parts(decoder, operation, 3, {part(0), part(1), part(2)});
  }
}

/// The variant is the first of b's bytes that is used.
void dot_product(Warp& warp, const Op& op, LaneMask lanes) {
  const auto options = options_of<Options>(op);
  const auto a = read<U32>(warp, op.slots[1]);
  const auto b = read<U32>(warp, op.slots[2]);
  auto sums = read<U32>(warp, op.slots[3]);
  for_each_lane(lanes, [&](U32 lane) {
    for (U32 i = 0; i * options.a.width < 32; ++i)
      sums[lane] += options.a.at(a[lane], i) * options.b.at(b[lane], op.variant + i);
  });
  write(warp, op.slots[0], sums, lanes);
}

void dot_product_row(Decoder& decoder) {
  const bool has_halves = decoder.in.opcode == "dp2a";
  allow(decoder, has_halves ? "lo hi" : "", 2);
  decoder.bind(3, {});
  decoder.op.variant = decoder.in.has("hi") ? 2 : 0;
  set_options(decoder.op,
              Options{.a = part_of(decoder.type(0), has_halves ? 16 : 8), .b = part_of(decoder.type(1), 8)});
  decoder.op.run = dot_product;
}

void pack(Warp& warp, const Op& op, LaneMask lanes) {
  const auto part = options_of<Part>(op);
  const auto a = read<S32>(warp, op.slots[1]);
  const auto b = read<S32>(warp, op.slots[2]);
  const auto c = part.width < 16 ? read<U32>(warp, op.slots[3]) : Lanes<U32>{};
  const auto results = each_lane([&](U32 lane) -> U32 {
    return U64{c[lane]} << (2U * part.width) | part.placed(part.clamped(a[lane]), 1) |
           part.placed(part.clamped(b[lane]), 0);
  });
  write(warp, op.slots[0], results, lanes);
}

}  // namespace

void packed_integer_row(Decoder& decoder) {
  const bool is_pair = !decoder.in.has("s32");
  allow(decoder, "sat relu u16x2 s16x2", is_pair ? 0 : 1);
  const Part part{static_cast<U8>(is_pair ? 16 : 32), !decoder.in.has("u16x2")};
  bind_parts(decoder, decoder.in.opcode, 2, {part, part, part});
}

void pack_integers_row(Decoder& decoder) {
  const U8 type = decoder.choice({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  const Part part{static_cast<U8>(2U << (type / 2U)), type % 2 != 0};
  allow(decoder, "pack sat u2 s2 u4 s4", part.width == 8 ? 3 : 2);
  decoder.bind(part.width < 16 ? 3 : 2, {});
  set_options(decoder.op, part);
  decoder.op.run = pack;
}

void add_packed_integers(OpcodeTable& table) {
  for (const char* opcode : {"vadd2", "vadd4", "vsub2", "vsub4", "vavrg2", "vavrg4", "vabsdiff2", "vabsdiff4", "vmin2",
                             "vmin4", "vmax2", "vmax4", "vset2", "vset4"}) {
    table.insert({opcode, video});
  }
  table.insert({{"dp2a", dot_product_row}, {"dp4a", dot_product_row}});
}

}  // namespace warpstep::simulator
