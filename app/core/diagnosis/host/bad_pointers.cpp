// Why a pointer is unset or dangling, read from what happened earlier in the run.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/diagnosis/causes.h"
#include "core/error_codes/error_codes.h"

namespace warpstep::diagnosis {
namespace {

/// The name of the member that `pointer` is, or an empty string.
std::string member_name(const Type& type, std::uint64_t offset) {
  if (type.kind == TypeKind::array)
    return type.target->size == 0 ? "" : member_name(*type.target, offset % type.target->size);
  for (const Member& member : type.members) {
    if (offset - member.offset >= member.type->size) continue;
    return member.type->is_pointer_like() ? member.name : member_name(*member.type, offset - member.offset);
  }
  return "";
}

bool is_inside_object(const Step& step, int frame, Address member) {
  return std::ranges::any_of(step.regions, [&](const Region& region) {
    return region.frame == frame && region.name == "this" &&
           AddressRange{Value::of(region).bits().value_or(0), region.type->target->size}.contains(member);
  });
}

/// Adds what became of the block that a dead variable last pointed to.
void note_orphan(const Evidence& evidence, const Step& then, const Region& variable, Finding& finding) {
  const Region* block = follow(then, Value::of(variable)).target;
  const Region* remains = block == nullptr ? nullptr : evidence.now().find(block->id);
  if (remains == nullptr || remains->life != Life::leaked) return;
  finding.regions.push_back(remains->id);
  finding.related.push_back(
      {remains->created,
       fmt::format("this block of {} was leaked when its only pointer went out of scope", holding(*remains))});
}

/// A local with the member's name, in one of the object's own functions, got the value instead.
bool blame_shadowing(const Evidence& evidence, const PointerUse& use, Finding& finding) {
  const Type& holder = *use.value.region->type;
  const std::string member = holder.size == 0 ? "" : member_name(holder, use.value.offset % holder.size);
  for (const auto& step : evidence.steps | std::views::reverse) {
    for (const Region& local : step->regions) {
      if (member.empty() || local.frame < 0 || local.name != member || !local.type->is_pointer_like() ||
          Value::of(local).never_set() || !is_inside_object(*step, local.frame, use.value.address())) {
        continue;
      }
      const std::string& function = step->frames[local.frame].function;
      finding.detail += fmt::format(
          " `{}` has a {} that is also called `{}` ({}). It hides the member, so it got the address instead.", function,
          local.is_parameter ? "parameter" : "local", member, evidence.line(local.created));
      finding.advise(Advice::unhide_member,
                     local.is_parameter
                         ? fmt::format("Write `this->{}` where the member is meant, or rename the parameter.", member)
                         : fmt::format("Remove the declaration of `{0}` on {1}, so that `{0}` there means the member.",
                                       member, evidence.line(local.created)));
      finding.related.push_back(
          {local.created, fmt::format("this `{}` hides the member, and ends when `{}` returns", member, function)});
      note_orphan(evidence, *step, local, finding);
      return true;
    }
  }
  return false;
}

/// A function was given the pointer by value, and set its own copy.
bool blame_copy(const Evidence& evidence, const PointerUse& use, Finding& finding) {
  for (std::size_t i = evidence.steps.size(); i-- > 1;) {
    const Step& step = *evidence.steps[i];
    for (const Region& parameter : step.regions) {
      if (!parameter.is_parameter || parameter.frame < 1 || parameter.type->kind != TypeKind::pointer) continue;
      const Region* before = evidence.steps[i - 1]->find(parameter.id);
      if (before == nullptr || Value::of(*before).bits() != use.pointer.address ||
          follow(step, Value::of(parameter)).state != PointerState::valid ||
          evidence.now().find(parameter.id) != nullptr) {
        continue;
      }
      const SourceLocation call = step.frames[parameter.frame - 1].location;
      const auto is_the_pointer = [&](const Expression& part) { return part.text() == use.name; };
      if (syntax::find_at(evidence.sources, call, is_the_pointer).empty()) continue;
      const std::string& function = step.frames[parameter.frame].function;
      finding.detail += fmt::format(" `{}` received it by value, so {} set only the copy, `{}`.", function,
                                    evidence.line(step.location), parameter.name);
      finding.advise(Advice::pass_by_reference,
                     fmt::format("Declare the parameter as a reference, `{}& {}`, or return the pointer.",
                                 parameter.type->name, parameter.name));
      finding.related.push_back({step.location, fmt::format("this sets `{}`, which is a copy", parameter.name)});
      finding.related.push_back({call, fmt::format("`{}` is passed by value here", use.name)});
      note_orphan(evidence, step, parameter, finding);
      return true;
    }
  }
  return false;
}

bool blame_failed_allocation(const Evidence& evidence, const PointerUse& use, Finding& finding) {
  for (const auto& step : evidence.steps | std::views::reverse) {
    for (const Call& call : step->calls | std::views::reverse) {
      if (call.kind != CallKind::allocate || call.source != use.value.address() || call.target != 0) continue;
      finding.related.push_back(
          {call.location,
           call.status != 0 ? fmt::format("`{}` failed here with {}", call.name, error_codes::error_label(call.status))
                            : fmt::format("`{}` was asked for 0 bytes here", call.name)});
      finding.advise(Advice::check_allocation,
                     fmt::format("Check the size that {} asks for, and the status that it returns.",
                                 evidence.line(call.location)));
      return true;
    }
  }
  return false;
}

}  // namespace

Finding explain_unset_pointer(const Evidence& evidence, const PointerUse& use, const std::string& outcome) {
  const Region& holder = *use.value.region;
  Finding finding{
      .kind = FindingKind::uninitialized_pointer,
      .message = fmt::format("`{}` {}, so {}.", use.name,
                             use.pointer.state == PointerState::null ? "is null" : "was never set", outcome),
      .fix = fmt::format("Point `{}` at memory before it is used, with `cudaMalloc` or `cudaMallocManaged`; or with "
                         "`new`, if only the host uses it.",
                         use.name),
      .regions = {holder.id}};
  if (!blame_failed_allocation(evidence, use, finding) && !blame_shadowing(evidence, use, finding) &&
      !blame_copy(evidence, use, finding) && holder.created.known()) {
    finding.related.push_back({holder.created, fmt::format("{} is {} here", block_name(holder),
                                                           holder.is_variable ? "declared" : "allocated")});
  }
  return finding;
}

Finding explain_dangling_pointer(const Evidence& evidence, const std::string& name, const Pointer& pointer,
                                 const std::string& outcome) {
  const Region* block = pointer.target;
  if (block == nullptr) {
    return {.kind = FindingKind::use_after_free,
            .message = fmt::format("`{}` points to a local of a function that has returned, but {}.", name, outcome),
            .fix = "Keep the data in memory that outlives the function."};
  }
  return {.kind = FindingKind::use_after_free,
          .message = fmt::format("`{}` points to memory that was freed on {}, but {}.", name,
                                 evidence.line(block->ended), outcome),
          .fix =
              "Free the memory after its last use. If a destructor freed it, pass the object by reference, so that no "
              "copy is made and destroyed; to a kernel, pass only the pointer that the object holds.",
          .related = {{block->ended, "it is freed here"}, {block->created, "it was allocated here"}},
          .regions = {block->id}};
}

}  // namespace warpstep::diagnosis
