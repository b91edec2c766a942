#include "core/replay/fragment_variables.h"

#include <algorithm>
#include <charconv>

#include "core/base/names.h"
#include "core/replay/thread_scope.h"

namespace warpstep::replay {
namespace {

using simulator::Element;
using simulator::FragmentForm;
using simulator::MatrixRole;

constexpr std::size_t max_fragments = 64;
constexpr std::uint64_t max_fragment_visits = 4096;

/// From the template's arguments: `fragment<matrix_a, 16, 16, 16, __half, row_major>`.
std::optional<FragmentForm> fragment_form(const Type& type) {
  if (type.kind != TypeKind::record || type.name.find("fragment") == std::string::npos) return std::nullopt;
  const std::string name = readable_name(type.name);
  std::vector<std::string_view> arguments;
  for (std::size_t at = name.find('<'); at != std::string::npos;) {
    const std::size_t start = name.find_first_not_of(' ', at + 1);
    at = name.find_first_of(",>", start);
    if (at == std::string::npos) break;
    const std::string_view argument = std::string_view(name).substr(start, at - start);
    arguments.push_back(argument.substr(argument.find_last_of(":)") + 1));
  }
  static const std::map<std::string_view, MatrixRole> roles = {
      {"matrix_a", MatrixRole::a}, {"matrix_b", MatrixRole::b}, {"accumulator", MatrixRole::accumulator}};
  static const std::map<std::string_view, Element> elements = {{"__half", Element::f16},
                                                               {"__nv_bfloat16", Element::bf16},
                                                               {"tf32", Element::tf32},
                                                               {"float", Element::f32},
                                                               {"double", Element::f64},
                                                               {"signed char", Element::s8},
                                                               {"unsigned char", Element::u8},
                                                               {"s4", Element::s4},
                                                               {"u4", Element::u4},
                                                               {"b1", Element::b1},
                                                               {"int", Element::s32}};
  if (arguments.size() < 5 || !roles.contains(arguments[0]) || !elements.contains(arguments[4])) return std::nullopt;
  std::array<std::uint32_t, 3> extents{};
  for (std::size_t i = 0; i < extents.size(); ++i)
    std::from_chars(arguments[i + 1].data(), arguments[i + 1].data() + arguments[i + 1].size(), extents[i]);
  return FragmentForm::of(roles.at(arguments[0]), elements.at(arguments[4]), {extents[0], extents[1], extents[2]});
}

struct FragmentFinder {
  const simulator::Warp& warp;
  std::vector<NamedFragment> found;
  std::uint64_t visits = 0;

  /// `addresses` says where the object is, in each of `lanes`.
  void look_into(const std::string& name, const Type& type, LaneMask lanes, Lanes<Address> addresses,
                 std::uint64_t offset) {
    if (found.size() == max_fragments || ++visits > max_fragment_visits) return;
    for (Address& address : addresses) address += offset;
    if (const auto form = fragment_form(type)) return add(name, *form, lanes, addresses);
    if (type.innermost().kind != TypeKind::record) return;
    for (const Member& member : type.members)
      look_into(name + "." + member.name, *member.type, lanes, addresses, member.offset);
    for (std::uint64_t i = 0; i < std::min<std::uint64_t>(type.count, max_fragments); ++i)
      look_into(name + "[" + std::to_string(i) + "]", *type.target, lanes, addresses, i * type.target->size);
  }

  void add(const std::string& name, const FragmentForm& form, LaneMask lanes, const Lanes<Address>& addresses) {
    simulator::FragmentValues values{form, std::vector<std::optional<double>>(form.cells())};
    const std::uint64_t size = size_of(form.element);
    simulator::for_each_lane(lanes, [&](std::uint32_t lane) {
      for (std::uint32_t index = 0; index < form.per_lane(); ++index) {
        const syntax::debug::Datum raw = peek(warp, lane, {addresses[lane] + index * size, size});
        if (raw.is_known()) values.cells[form.cell_of(lane, index)] = value_of(form.element, raw.bits);
      }
    });
    found.push_back({name, std::move(values)});
  }
};

}  // namespace

std::vector<NamedFragment> fragments_of(const simulator::Warp& warp, const Variables::Visible& visible) {
  FragmentFinder finder{warp};
  for (const Variables::Located& located : visible.variables) {
    const Type& type = *located.variable->type;
    const bool is_reference = type.kind == TypeKind::reference;
    if (is_reference != located.is_in_memory)
      finder.look_into(located.variable->name, is_reference ? *type.target : type, located.known, located.bits, 0);
  }
  return std::move(finder.found);
}

}  // namespace warpstep::replay
