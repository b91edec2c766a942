// 9.7.10 Texture Instructions and 9.7.11 Surface Instructions, for objects.
#include "core/base/share_time.h"
#include "core/simulator/instructions/lanewise.h"
#include "core/simulator/sampling.h"
#include "core/simulator/texture_use.h"

namespace warpstep::simulator {
namespace {

/// A geometry modifier. Its coordinates are the layer, if it has one, and then `axes` more.
struct Geometry {
  std::string_view name;
  TextureShape shape;
  std::size_t axes = 0;
  std::size_t layers = 0;

  std::size_t coordinates() const { return layers + axes; }
};

constexpr std::array<Geometry, 7> geometries = {{{"1d", TextureShape::row, 1},
                                                 {"2d", TextureShape::plane, 2},
                                                 {"3d", TextureShape::volume, 3},
                                                 {"a1d", TextureShape::row_layers, 1, 1},
                                                 {"a2d", TextureShape::plane_layers, 2, 1},
                                                 {"cube", TextureShape::cube, 3},
                                                 {"acube", TextureShape::cube_layers, 3, 1}}};

// An operation has its geometry in Op::variant. Op::offset is a surface's Boundary, and 1 for a fetch of floats.
enum class Fetch : U8 { by_index, plain, at_level, by_gradients, gather };
enum class Boundary : U8 { zero, clamp, trap };

using Results = std::array<Lanes<U64>, 4>;

/// Gives `lanes` their results. They come last, since a result may be a source too.
void deliver(Warp& warp, const Op& op, LaneMask lanes, const Results& values,
             const std::array<Lanes<Unset>, 4>& marks) {
  for (std::size_t i = 0; i < op.operands->results.size(); ++i) {
    const Slot slot = op.operands->results[i];
    write(warp, slot, values[i], lanes);
    warp.frame->unset.clear(slot, lanes);
    for_each_lane(lanes, [&](U32 lane) {
      if (marks[i][lane]) warp.frame->unset.set(*warp.frame->routine, slot, lane, marks[i][lane]);
    });
  }
}

Unset marks_at(const TextureUse& use, const Part& part, U32 lane, U32 offset, U32 size) {
  if (part.buffer->shadow == nullptr || !part.buffer->is_shadow_exact) return {};
  return read_unset(use.warp, use.op, lane, *part.buffer, part.offsets[lane] + offset, size);
}

/// One `tex` or `tld4` of one texture. Op::target has the channels that the kernel asked for, or that it gathers.
template <Fetch fetch>
class Fetcher {
 public:
  Fetcher(const TextureUse& use, LaneMask lanes) : use_(use), texture_(use.texture), lanes_(lanes) {}

  void run() {
    Results values{};
    if (use_.has_shape(fetch == Fetch::by_index ? TextureShape::linear : geometry().shape, lanes_)) {
      fetch == Fetch::by_index ? find_by_index() : find_by_coordinates();
      for (std::size_t tap = 0; tap < most_taps_; ++tap) load(tap);
      for_each_lane(lanes_, [&](U32 lane) { compute(lane, values); });
    }
    deliver(use_.warp, use_.op, lanes_, values, marks_);
    share_time();
  }

 private:
  const Geometry& geometry() const { return geometries[use_.op.variant]; }
  template <class T>
  Lanes<T> source(std::size_t index) const {
    return read<T>(use_.warp, use_.op.operands->sources[1 + index]);
  }

  Lanes<Coordinates> vector_at(std::size_t first) const {
    Lanes<Coordinates> vectors{};
    for (std::size_t axis = 0; axis < geometry().axes; ++axis) {
      const auto values = source<float>(first + axis);
      for (U32 lane = 0; lane < warp_size; ++lane) vectors[lane][axis] = values[lane];
    }
    return vectors;
  }

  void find_by_index() {
    const TexelBox& box = texture_.levels[0];
    const auto indices = source<S32>(0);
    for_each_lane(lanes_, [&](U32 lane) {
      const Address address = box.address + S64{indices[lane]} * texture_.format.size();
      if (static_cast<U32>(indices[lane]) < box.width) return taps_[lane].add(address, Tap::whole);
      use_.report(TextureProblem::outside, lane, address, {indices[lane]});
    });
    most_taps_ = 1;
  }

  void find_by_coordinates() {
    const std::size_t rest = geometry().coordinates();
    const Lanes<Coordinates> places = vector_at(geometry().layers);
    const auto layers = geometry().layers != 0 ? source<U32>(0) : Lanes<U32>{};
    Lanes<float> levels{};
    if constexpr (fetch == Fetch::at_level) levels = source<float>(rest);
    if constexpr (fetch == Fetch::by_gradients) {
      const Lanes<Coordinates> across = vector_at(rest);
      const Lanes<Coordinates> down = vector_at(rest + geometry().axes);
      for_each_lane(lanes_, [&](U32 lane) { levels[lane] = level_of(texture_, across[lane], down[lane]); });
    }
    for_each_lane(lanes_, [&](U32 lane) {
      Lookup lookup{places[lane], layers[lane]};
      if (fetch == Fetch::at_level || fetch == Fetch::by_gradients) lookup.level = levels[lane];
      (fetch == Fetch::gather ? find_square : find_taps)(texture_, lookup, taps_[lane]);
      most_taps_ = std::max(most_taps_, taps_[lane].count);
    });
  }

  /// A gather's results go round the square, from its lower left.
  static std::size_t corner_of(std::size_t tap) { return std::array{3, 2, 0, 1}[tap]; }

  void load(std::size_t tap) {
    const TexelFormat format = texture_.format;
    Lanes<DeviceAddress> addresses{};
    LaneMask readers = 0;
    for_each_lane(lanes_, [&](U32 lane) {
      if (tap >= taps_[lane].count || taps_[lane].all[tap].weight == 0) return;
      const Address address = addresses[lane] = taps_[lane].all[tap].address;
      texels_[lane][tap] = address == Tap::border ? texture_.sampling.border : Texel();
      if (use_.allocation.contains(address, format.size())) {
        readers |= lane_bit(lane);
      } else if (address != Tap::border) {
        const bool is_mapped = use_.warp.grid->request.memory->tolerates(address);
        use_.report(TextureProblem::past_allocation, lane, address, {},
                    is_mapped ? End::finished : End::illegal_address);
      }
    });
    Access access(use_.warp, use_.op, addresses, readers, format.size(), AccessKind::read);
    for (Part part; access.next(part);) {
      for_each_lane(part.lanes, [&](U32 lane) {
        for (U32 channel = 0; channel < format.channels; ++channel) {
          const U32 offset = channel * format.channel_size;
          std::memcpy(&texels_[lane][tap][channel], part.bytes(lane) + offset, format.channel_size);
          if (fetch == Fetch::gather && channel != use_.op.target) continue;
          if (const Unset unset = marks_at(use_, part, lane, offset, format.channel_size))
            marks_[fetch == Fetch::gather ? corner_of(tap) : channel][lane] =
                compute_from(use_.warp, use_.op, lane, unset);
        }
      });
      access.announce(part);
    }
  }

  void compute(U32 lane, Results& values) const {
    if (taps_[lane].count == 0) return;
    if constexpr (fetch == Fetch::gather) {
      for (std::size_t tap = 0; tap < values.size(); ++tap)
        values[corner_of(tap)][lane] = converted(texture_, texels_[lane][tap][use_.op.target]);
    } else {
      for (U32 channel = 0; channel < texture_.format.channels; ++channel)
        values[channel][lane] = blended(texture_, taps_[lane], texels_[lane], channel);
      if (use_.op.target > texture_.format.channels) use_.report(TextureProblem::wrong_channels, lane);
    }
    if (is_of_other_kind(values[0][lane])) use_.report(TextureProblem::wrong_kind, lane);
  }

  /// 32 bits arrive unchanged, so there a wrong kind in the format does no harm if the data is what the kernel expects.
  bool is_of_other_kind(U32 bits) const {
    const Sampling& sampling = texture_.sampling;
    const bool gives_reals = texture_.format.kind == ChannelKind::real || sampling.normalizes_values;
    if (gives_reals == takes_reals_) return false;
    if (texture_.format.channel_size != 4 || sampling.filters) return true;
    const float magnitude = std::abs(std::bit_cast<float>(bits));
    return takes_reals_ ? std::fpclassify(magnitude) == FP_SUBNORMAL : magnitude > 0x1p-16F && magnitude < 0x1p16F;
  }

  const TextureUse& use_;
  const Texture& texture_;
  LaneMask lanes_;
  bool takes_reals_ = use_.op.offset != 0;
  Lanes<Taps> taps_;
  std::size_t most_taps_ = 0;
  Lanes<std::array<Texel, Taps::most>> texels_;  ///< Set only for the taps that have a weight.
  std::array<Lanes<Unset>, 4> marks_{};
};

template <Fetch fetch>
void fetch_texels(Warp& warp, const Op& op, LaneMask lanes) {
  for_each_texture(warp, op, lanes, op.operands->sources.size() - 1,
                   [](const TextureUse& use, LaneMask same) { Fetcher<fetch>(use, same).run(); });
}

/// Returns the lanes that reach the surface. x is in bytes.
LaneMask find_on_surface(const TextureUse& use, LaneMask lanes, Lanes<DeviceAddress>& addresses) {
  const Op& op = use.op;
  const Geometry& geometry = geometries[op.variant];
  if (!use.has_shape(geometry.shape, lanes)) return 0;
  const auto boundary = static_cast<Boundary>(op.offset);
  const TexelBox& box = use.texture.levels[0];
  const S64 size = S64{op.count} * op.size;
  const std::array<S64, 3> last = {(S64{box.width} * use.texture.format.size() / size - 1) * size, box.height - 1,
                                   box.slices - 1};
  std::array<Lanes<S32>, 3> at{};
  for (std::size_t i = 0; i < geometry.coordinates(); ++i)
    at[i < geometry.layers ? 2 : i - geometry.layers] = read<S32>(use.warp, op.operands->sources[1 + i]);
  for_each_lane(lanes, [&](U32 lane) {
    const std::array asked = {at[0][lane], at[1][lane], at[2][lane]};
    if (asked[0] % size != 0) use.report(TextureProblem::misaligned, lane, 0, asked, End::misaligned_address);
    std::array<S32, 3> inside{};
    for (std::size_t i = 0; i < inside.size(); ++i) inside[i] = std::min<S64>(std::max(asked[i], 0), last[i]);
    addresses[lane] = box.row(inside[1], inside[2]) + inside[0];
    if (inside[0] >= 0 && (inside == asked || boundary == Boundary::clamp)) return;
    if (boundary == Boundary::trap) use.report(TextureProblem::outside, lane, 0, asked, End::illegal_address);
    lanes &= ~lane_bit(lane);
  });
  return lanes;
}

void load_from_surface(const TextureUse& use, LaneMask lanes) {
  const Op& op = use.op;
  Lanes<DeviceAddress> addresses{};
  const LaneMask readers = find_on_surface(use, lanes, addresses);
  Results values{};
  std::array<Lanes<Unset>, 4> marks{};
  Access access(use.warp, op, addresses, readers, op.count * op.size, AccessKind::read);
  for (Part part; access.next(part);) {
    for_each_lane(part.lanes, [&](U32 lane) {
      for (U32 i = 0; i < op.count; ++i) {
        std::memcpy(&values[i][lane], part.bytes(lane) + std::size_t{i} * op.size, op.size);
        marks[i][lane] = marks_at(use, part, lane, i * op.size, op.size);
      }
    });
    access.announce(part);
  }
  deliver(use.warp, op, lanes, values, marks);
}

void store_to_surface(const TextureUse& use, LaneMask lanes) {
  const Op& op = use.op;
  Lanes<DeviceAddress> addresses{};
  const LaneMask writers = find_on_surface(use, lanes, addresses);
  Access access(use.warp, op, addresses, writers, op.count * op.size, AccessKind::write);
  for (Part part; access.next(part);) {
    const Buffer& buffer = *part.buffer;
    LaneMask unchanged = part.lanes;
    for (U32 i = 0; i < op.count; ++i) {
      const Slot slot = std::span(op.operands->sources).last(op.count)[i];
      const auto values = read<U64>(use.warp, slot);
      for_each_lane(part.lanes, [&](U32 lane) {
        const U64 offset = part.offsets[lane] + U64{i} * op.size;
        const bool is_fresh =
            buffer.shadow != nullptr && buffer.is_shadow_exact && buffer.shadow[offset] != shadow::written;
        if (is_fresh || std::memcmp(buffer.bytes + offset, &values[lane], op.size) != 0) unchanged &= ~lane_bit(lane);
        std::memcpy(buffer.bytes + offset, &values[lane], op.size);
        if (buffer.shadow != nullptr) std::memset(buffer.shadow + offset, shadow::written, op.size);
        if (const Unset unset = use.warp.frame->unset.get(slot, lane))
          write_unset(use.warp, op, lane, buffer, offset, op.size, unset);
      });
    }
    access.announce(part, unchanged);
  }
}

template <void (*move)(const TextureUse&, LaneMask)>
void use_surfaces(Warp& warp, const Op& op, LaneMask lanes) {
  for_each_texture(warp, op, lanes, geometries[op.variant].coordinates(), move);
}

constexpr ptx::ScalarType real_coordinate{ptx::TypeClass::floating, 4};

void add_sources(Decoder& decoder, Operands& operands, const ptx::Operand& vector, std::size_t count) {
  const std::span<const ptx::Operand> items = decoder.elements(vector);
  if (items.size() < count) throw Undecodable();
  for (const ptx::Operand& item : items.first(count))
    operands.sources.push_back(item.kind == ptx::OperandKind::real ? decoder.source(item, real_coordinate)
                                                                   : decoder.source(item));
}

/// Binds `[object, coordinates]`.
Operands& bind_place(Decoder& decoder, const ptx::Operand& place) {
  const auto geometry = std::ranges::find_if(geometries, [&](const Geometry& one) { return decoder.in.has(one.name); });
  if (geometry == geometries.end() || place.kind != ptx::OperandKind::address || place.items.size() != 2)
    throw Undecodable();
  decoder.op.variant = geometry - geometries.begin();
  decoder.op.flow = Flow::apart;
  Operands& operands = decoder.operands();
  add_sources(decoder, operands, place.items[0], 1);
  add_sources(decoder, operands, place.items[1], geometry->coordinates());
  return operands;
}

/// Offsets, depth comparisons and the results of half precision are not supported.
Operands& bind_fetch(Decoder& decoder, std::size_t more_operands) {
  Op& op = decoder.op;
  Operands& operands = bind_place(decoder, decoder.operand(1));
  for (const ptx::Operand& item : decoder.elements(decoder.operand(0)))
    operands.results.push_back(decoder.destination(item));
  if (op.count != 4 || decoder.type().size != 4 || decoder.in.operands.size() != 2 + more_operands) throw Undecodable();
  op.offset = decoder.type().type_class == ptx::TypeClass::floating ? 1 : 0;
  op.is_noncoherent = true;
  return operands;
}

/// Every fetch gives four channels. CUDA's function keeps as many as the type in its name has.
U32 channels_kept(const std::string& function) {
  return function.ends_with("4>") ? 4 : function.ends_with("2>") ? 2 : 1;
}

void tex(Decoder& decoder) {
  Op& op = decoder.op;
  const std::size_t more = decoder.in.has("grad") ? 2 : decoder.in.has("level") ? 1 : 0;
  Operands& operands = bind_fetch(decoder, more);
  const Geometry& geometry = geometries[op.variant];
  const bool is_by_index = decoder.type(1).type_class != ptx::TypeClass::floating;
  const bool is_cube = geometry.shape == TextureShape::cube || geometry.shape == TextureShape::cube_layers;
  if (is_by_index ? geometry.shape != TextureShape::row || more != 0 : is_cube && more == 2) throw Undecodable();
  for (std::size_t i = 0; i < more; ++i)
    add_sources(decoder, operands, decoder.operand(2 + i), more == 2 ? geometry.axes : 1);
  op.count = 1;
  op.target = channels_kept(texture_function(decoder.function(), op));
  op.run = is_by_index ? fetch_texels<Fetch::by_index>
                       : std::array{fetch_texels<Fetch::plain>, fetch_texels<Fetch::at_level>,
                                    fetch_texels<Fetch::by_gradients>}[more];
}

void tld4(Decoder& decoder) {
  if (!decoder.in.has("2d")) throw Undecodable();
  bind_fetch(decoder, 0);
  decoder.op.count = 1;
  decoder.op.target = decoder.choice({"r", "g", "b", "a"});
  decoder.op.run = fetch_texels<Fetch::gather>;
}

/// Only the unformatted forms, which are all that CUDA C++ has.
void surface_access(Decoder& decoder) {
  Op& op = decoder.op;
  const bool loads = decoder.in.opcode == "suld";
  if (!decoder.in.has("b")) throw Undecodable();
  Operands& operands = bind_place(decoder, decoder.operand(loads ? 1 : 0));
  for (const ptx::Operand& item : decoder.elements(decoder.operand(loads ? 0 : 1))) {
    if (loads) operands.results.push_back(decoder.destination(item));
    if (!loads) operands.sources.push_back(decoder.source(item, decoder.type()));
  }
  op.size = decoder.type().size;
  if (op.size == 0 || op.size > sizeof(U64)) throw Undecodable();
  op.offset = decoder.choice({"zero", "clamp", "trap"});
  op.run = loads ? use_surfaces<load_from_surface> : use_surfaces<store_to_surface>;
}

}  // namespace

void add_textures(OpcodeTable& table) {
  table.insert({{"tex", tex}, {"tld4", tld4}, {"suld", surface_access}, {"sust", surface_access}});
}

}  // namespace warpstep::simulator
