#include "core/simulator/instructions/matrices.h"

#include <charconv>
#include <magic_enum/magic_enum.hpp>

#include "core/simulator/whole_warp.h"

namespace warpstep::simulator {
namespace {

U32 elements_in_register(const FragmentForm& form) { return std::max(4 / size_of(form.element), 1U); }

/// "m16n8k16". The k may be missing.
std::optional<MatrixShape> shape_named(std::string_view name) {
  MatrixShape shape;
  for (const auto& [letter, extent] : {std::pair('m', &shape.m), std::pair('n', &shape.n), std::pair('k', &shape.k)}) {
    if (!name.starts_with(letter)) break;
    name.remove_prefix(std::from_chars(name.data() + 1, name.data() + name.size(), *extent).ptr - name.data());
  }
  return name.empty() && shape.n != 0 ? std::optional(shape) : std::nullopt;
}

}  // namespace

Matrix Fragment::gather(Warp& warp, LaneMask lanes) const {
  Matrix matrix(form);
  const U32 size = size_of(form.element);
  const U32 count = elements_in_register(form);
  for_each_frame(warp, lanes, [&](LaneMask here) {
    for (U32 index = 0; index < cells.size(); ++index) {
      const Slot slot = registers[index / count];
      const U32 byte = index % count * size;
      const auto words = read<U64>(warp, slot);
      const U64 mask = low_bits(8 * size);
      for_lanes(here, [&](U32 lane) { matrix.cells[cells[index][lane]] = words[lane] >> (8 * byte) & mask; });
      for_each_lane(warp.frame->unset.lanes(slot) & here, [&](U32 lane) {
        const Unset unset = warp.frame->unset.get(slot, lane);
        matrix.set_unset(cells[index][lane], {static_cast<U8>(unset.bytes >> byte & low_bits(size)), unset.mark});
      });
    }
  });
  return matrix;
}

void Fragment::deal(Warp& warp, const Matrix& matrix, LaneMask lanes) const {
  const U32 size = size_of(form.element);
  const U32 count = elements_in_register(form);
  for_each_frame(warp, lanes, [&](LaneMask here) {
    for (std::size_t i = 0; i < registers.size(); ++i) {
      const auto parts = std::span(cells).subspan(i * count % cells.size(), count);
      Lanes<U64> words{};
      for (U32 part = 0; part < count; ++part) {
        for (U32 lane = 0; lane < warp_size; ++lane)
          words[lane] |= matrix.cells[parts[part][lane]] << (8 * size * part);
      }
      write(warp, registers[i], words, here);
      warp.frame->unset.clear(registers[i], here);
      for_each_lane(matrix.unset.empty() ? 0 : here, [&](U32 lane) {
        Unset whole;
        for (U32 part = 0; part < count; ++part) {
          const Unset unset = matrix.unset[parts[part][lane]];
          whole.bytes |= (unset.bytes & low_bits(size)) << (size * part);
          if (unset) whole.mark = std::max(whole.mark, unset.mark);
        }
        warp.frame->unset.set(*warp.frame->routine, registers[i], lane, whole);
      });
    }
  });
}

FragmentValues Fragment::values(const Matrix& matrix) const {
  FragmentValues found{form, std::vector<std::optional<double>>(form.cells())};
  for (U32 cell = 0; cell < form.cells(); ++cell) {
    if (matrix.unset.empty() || !matrix.unset[cell]) found.cells[cell] = value_of(form.element, matrix.cells[cell]);
  }
  return found;
}

MatrixDecoder::MatrixDecoder(Decoder& decoder, MatrixDeed deed, Handler run)
    : decoder_(decoder), operands_(decoder.operands()), plan_(std::make_shared<MatrixPlan>(MatrixPlan{deed})) {
  operands_.plan = plan_;
  decoder.op.control = Control::matrix;
  decoder.op.run = run;
}

MatrixShape MatrixDecoder::shape() const {
  for (const std::string& modifier : decoder_.in.modifiers) {
    if (const auto shape = shape_named(modifier)) return *shape;
  }
  throw Undecodable();
}

std::vector<Element> MatrixDecoder::elements() const {
  std::vector<Element> found;
  for (const std::string& modifier : decoder_.in.modifiers) {
    if (const auto element = magic_enum::enum_cast<Element>(modifier)) found.push_back(*element);
  }
  return found;
}

void MatrixDecoder::allow_only(std::initializer_list<std::string_view> modifiers) const {
  for (const std::string& modifier : decoder_.in.modifiers) {
    const bool is_known = modifier == "sync" || modifier == "aligned" || shape_named(modifier) ||
                          magic_enum::enum_contains<Element>(modifier) || std::ranges::count(modifiers, modifier) != 0;
    if (!is_known) throw Undecodable();
  }
}

void MatrixDecoder::add(const ptx::Operand& operand, std::optional<FragmentForm> form, bool is_result) {
  const auto items = operand.kind == ptx::OperandKind::list ? std::span(operand.items) : std::span(&operand, 1);
  if (!form || items.empty() || form->per_lane() % elements_in_register(*form) != 0 ||
      items.size() * elements_in_register(*form) % form->per_lane() != 0)
    throw Undecodable();
  Fragment& fragment = plan_->fragments.emplace_back(Fragment{*form});
  const bool is_real = form->element == Element::f32 || form->element == Element::f64;
  const ptx::ScalarType type{is_real ? ptx::TypeClass::floating : ptx::TypeClass::bits, size_of(form->element)};
  for (const ptx::Operand& item : items) {
    fragment.registers.push_back(is_result ? decoder_.destination(item) : decoder_.source(item, type));
    (is_result ? operands_.results : operands_.sources).push_back(fragment.registers.back());
  }
  for (U32 index = 0; index < form->per_lane(); ++index)
    fragment.cells.push_back(each_lane([&](U32 lane) -> U16 { return form->cell_of(lane, index); }));
}

void add_matrices(OpcodeTable& table) {
  table.insert({{"wmma", if_has<"mma", matrix_product, wmma_move>},
                {"mma", matrix_product},
                {"ldmatrix", matrix_rows_move},
                {"stmatrix", matrix_rows_move},
                {"movmatrix", movmatrix}});
}

}  // namespace warpstep::simulator
