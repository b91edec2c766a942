#include "core/course/quotes.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/base/files.h"
#include "core/course/measures.h"
#include "core/error_codes/error_codes.h"
#include "core/syntax/evaluate.h"

namespace warpstep::course {
namespace {

/// The innermost variable of that name.
Value variable(const Step& step, std::string_view name) {
  const Region* best = nullptr;
  for (const Region& region : step.regions) {
    if (region.name != name || region.life != Life::live || region.space == Space::parameter) continue;
    // A device variable has no pointer of the host's, and is known by its allocation alone.
    if (!region.is_variable && region.stand_in == 0) continue;
    if (best == nullptr || region.frame >= best->frame) best = &region;
  }
  if (best == nullptr) throw UserError(fmt::format("there is no variable `{}` at this step", name));
  return Value::of(*best);
}

Value element(const Step& step, const Value& of, std::uint64_t index) {
  Value found = of;
  if (of.type->kind == TypeKind::array) {
    found.type = of.type->target;
  } else if (of.type->is_pointer_like()) {
    const Pointer pointer = follow(step, of);
    if (pointer.target == nullptr || of.type->target == nullptr)
      throw UserError("it points to no known memory at this step");
    found = {pointer.target, pointer.address - pointer.target->range.begin, of.type->target};
  } else if (of.region->is_variable) {
    throw UserError(fmt::format("a {} has no elements", of.type->name));
  }
  const std::uint64_t room = found.region->range.size - std::min(found.offset, found.region->range.size);
  if (index >= room / std::max<std::uint64_t>(found.type->size, 1)) throw UserError("the index is past the end");
  found.offset += index * found.type->size;
  return found;
}

Value member(const Step& step, Value of, std::string_view name) {
  if (of.type->is_pointer_like()) of = element(step, of, 0);
  const auto found = std::ranges::find(of.type->members, name, &Member::name);
  if (found == of.type->members.end()) throw UserError(fmt::format("{} has no member `{}`", of.type->name, name));
  return of.member(*found);
}

Value place_of(const Step& step, const syntax::Expression& path) {
  using syntax::Form;
  if (path.form == Form::name) return variable(step, path.symbol);
  if (path.form == Form::member) return member(step, place_of(step, path.operands[0]), path.symbol);
  if (path.is("*", 1)) return element(step, place_of(step, path.operands[0]), 0);
  if (path.form != Form::subscript || path.operands[1].form != Form::number)
    throw UserError("it may hold only names, members and indices that are numbers");
  return element(step, place_of(step, path.operands[0]), syntax::evaluate({}, step, path.operands[1]).value_or(-1));
}

Value evaluate(const Step& step, std::string_view expression) {
  const Sources sources{.files = {{.text = fmt::format("auto f() {{ return {}; }}", expression)}}};
  const std::vector<syntax::Statement> parsed = syntax::statements_at(sources, {0, 1});
  return place_of(step, parsed.size() == 1 ? parsed[0].expression : syntax::Expression());
}

std::string value_text(const Step& step, std::string_view expression) {
  Value value = evaluate(step, expression);
  if (value.type->kind == TypeKind::reference) value = element(step, value, 0);
  if (!value.type->is_number() && !value.type->is_pointer_like())
    throw UserError(fmt::format("a {} is not one number", value.type->name));
  if (value.never_set()) return "unset";
  const std::optional<std::uint64_t> bits = value.bits();
  if (!bits) throw UserError("its bytes are not kept at this step");
  if (value.type->is_pointer_like()) return format_address(*bits);
  return value.type->kind == TypeKind::character && value.type->name != "char" ? std::to_string(*bits)
                                                                               : format_number(*value.type, *bits);
}

const auto& latest(const RunMoment& moment, auto Step::*list, const char* problem) {
  for (const auto& step : moment.past | std::views::reverse) {
    if (!((*step).*list).empty()) return ((*step).*list).back();
  }
  throw UserError(problem);
}

std::string latest_line(const RunMoment& moment) {
  std::string output;
  for (const auto& step : moment.past) output += step->output;
  output.erase(output.find_last_not_of('\n') + 1);
  if (output.empty()) throw UserError("nothing has been printed by this step");
  return output.substr(output.rfind('\n') + 1, 200);
}

std::string fact_text(const RunMoment& moment, std::string_view name) {
  const ErrorState& errors = moment.past.back()->errors;
  if (name == "status")
    return error_codes::error_label(latest(moment, &Step::calls, "no CUDA call has been made by this step").status);
  if (name == "pending") return error_codes::error_label(errors.pending);
  if (name == "sticky") return error_codes::error_label(errors.sticky);
  if (name == "output") return latest_line(moment);
  if (name == "max_block_threads") {
    latest(moment, &Step::calls, "the device is not known before the first CUDA call");
    return format_count(moment.device.max_threads_per_block);
  }
  const auto launch = [&]() -> const Launch& {
    return *latest(moment, &Step::launches, "no launch has been made by this step");
  };
  if (name == "grid") return format_shape(launch().shape.grid);
  if (name == "block") return format_shape(launch().shape.block);
  if (name == "blocks") return format_count(launch().shape.grid.count());
  if (name == "block_threads") return format_count(launch().shape.block.count());
  const Measure* measure = find_measure(name);
  if (measure == nullptr || (!measure->needs_traffic && name != "threads")) throw UserError("there is no such value");
  if (measure->needs_traffic && !launch().traffic) throw UserError("the launch's traffic was not counted");
  return measure->format(measure->count({{&launch()}}));
}

/// Replaces each `{{expression}}` by what `replace` gives for it.
void for_each_quote(Note& note, const auto& replace) {
  const auto visit = [&](std::string& text) {
    for (std::size_t at = text.find("{{"); at != std::string::npos; at = text.find("{{", at)) {
      const std::size_t end = text.find("}}", at);
      if (end == std::string::npos) return;
      std::string expression = text.substr(at + 2, end - at - 2);
      std::erase(expression, ' ');
      const std::string value = replace(expression);
      text.replace(at, end + 2 - at, value);
      at += value.size();
    }
  };
  if (!note.quotes_values) return;
  visit(note.text);
  if (!note.question) return;
  visit(note.question->text);
  for (Choice& choice : note.question->choices) visit(choice.text), visit(choice.why);
}

}  // namespace

Note fill_values(const Note& note, const RunMoment& moment, std::vector<std::string>* problems) {
  Note filled = note;
  for_each_quote(filled, [&](std::string_view expression) -> std::string {
    try {
      return expression.starts_with('@') ? fact_text(moment, expression.substr(1))
                                         : value_text(*moment.past.back(), expression);
    } catch (const UserError& error) {
      if (problems != nullptr) problems->push_back(fmt::format("{{{{{}}}}}: {}", expression, error.what()));
      return "?";
    }
  });
  return filled;
}

const Region* buffer_named(const Step& step, std::string_view expression) {
  try {
    const Value value = evaluate(step, expression);
    return value.type->is_pointer_like() ? follow(step, value).target : value.region;
  } catch (const UserError&) {
    // Its pointer may be out of sight, or gone.
    const auto found = std::ranges::find(step.regions, expression, &Region::name);
    return found == step.regions.end() ? nullptr : &*found;
  }
}

bool quotes_traffic(const Variant& variant) {
  bool is_quoted = false;
  for (Note note : variant.notes) {
    for_each_quote(note, [&](std::string_view expression) {
      const Measure* measure = expression.starts_with('@') ? find_measure(expression.substr(1)) : nullptr;
      is_quoted |= measure != nullptr && measure->needs_traffic;
      return std::string();
    });
  }
  return is_quoted;
}

}  // namespace warpstep::course
