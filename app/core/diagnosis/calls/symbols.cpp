// Misuse of __device__ and __constant__ variables. The host has a variable of the same name, which only stands for it.
#include <fmt/format.h>

#include <algorithm>

#include "core/diagnosis/causes.h"
#include "core/error_codes/error_codes.h"
#include "core/syntax/source_text.h"

namespace warpstep::diagnosis {
namespace {

std::optional<Finding> explain_symbol_offset(const Step& step, const Call& call) {
  const Region* variable = stood_in_for(step, *call.symbol);
  const Address start = call.name.starts_with("cudaMemcpyToSymbol") ? call.target : call.source;
  if (call.kind != CallKind::copy || error_codes::error_name(call.status) != "cudaErrorInvalidValue" ||
      variable == nullptr || variable->range.contains(start))
    return std::nullopt;
  return Finding{
      .kind = "bad-copy",
      .message = fmt::format("`{}` is given the offset {}, but `{}` has only {}.", call.name,
                             static_cast<std::int64_t>(start - variable->range.begin), variable->name,
                             counted(variable->range.size, "byte")),
      .fix =
          "The offset counts bytes from the start of the variable. It comes after the size, and before the direction.",
      .regions = {variable->id}};
}

}  // namespace

const Region* stood_in_for(const Step& step, Address address) {
  const auto found = std::ranges::find_if(step.regions, [&](const Region& region) {
    return region.stand_in != 0 && AddressRange{region.stand_in, region.range.size}.contains(address);
  });
  return found == step.regions.end() ? nullptr : &*found;
}

Finding explain_stand_in(const Region& variable, const std::string& outcome) {
  return {
      .kind = "symbol-misuse",
      .message = fmt::format("`{}` lives in {} memory. In host code its name is only a label for the symbol calls, and "
                             "not its address, but {}.",
                             variable.name, space_name(variable.space), outcome),
      .fix = fmt::format(
          "In a kernel, use `{0}` by name. On the host, use `cudaMemcpyToSymbol` and `cudaMemcpyFromSymbol`, or get a "
          "device pointer with `cudaGetSymbolAddress`.",
          variable.name),
      .regions = {variable.id}};
}

std::optional<Finding> explain_symbol_call(const Evidence& evidence, const Call& call) {
  const Step& step = evidence.now();
  if (!call.symbol) {
    const Region* variable = stood_in_for(step, call.target);
    if (variable == nullptr && call.kind == CallKind::copy) variable = stood_in_for(step, call.source);
    if (variable == nullptr || call.kind == CallKind::allocate) return std::nullopt;
    return explain_stand_in(*variable, fmt::format("`{}` is given it as a pointer", call.name));
  }
  if (auto finding = explain_symbol_offset(step, call)) return finding;
  if (error_codes::error_name(call.status) != "cudaErrorInvalidSymbol") return std::nullopt;
  const std::vector<std::string> arguments = call_arguments(evidence.sources, call.location, call.name);
  const std::size_t index = call.name.starts_with("cudaMemcpyToSymbol") ? 0 : 1;
  const std::string given = index < arguments.size() ? arguments[index] : "";
  const std::vector<std::string> names = names_in(given);
  Finding finding{
      .kind = "symbol-misuse",
      .message = fmt::format("`{}` needs a `__device__` or `__constant__` variable itself, and {} is not one.",
                             call.name, given.empty() ? "what it is given" : "`" + given + "`"),
      .fix = "Give it the variable's bare name. For a pointer from `cudaMalloc`, use `cudaMemcpy`."};
  if (given.starts_with('"'))
    finding.fix = "Write the variable's name without quotes. Old tutorials have them, but CUDA 5 dropped that form.";
  if (given.starts_with('&') && !names.empty())
    finding.fix = fmt::format("Write `{}`, without the `&`. The offset is an argument of its own.", names[0]);
  for (const Region& region : step.regions) {
    if (region.stand_in != 0 && given.find(region.name) != std::string::npos) finding.regions.push_back(region.id);
  }
  return finding;
}

std::optional<Finding> explain_direct_use(const CompilerMessage& message) {
  const bool writes = message.text.find("cannot be directly written in a host function") != std::string::npos;
  if (!writes && message.text.find("cannot be directly read in a host function") == std::string::npos)
    return std::nullopt;
  const std::size_t open = message.text.find('"') + 1;
  const std::string name = message.text.substr(open, message.text.find('"', open) - open);
  return Finding{.kind = "symbol-misuse",
                 .location = message.location,
                 .message = fmt::format(
                     "`{}` lives on the device. This line {} a host variable of the same name, which no kernel sees.",
                     name, writes ? "writes" : "reads"),
                 .fix = fmt::format("Use `{}`, or declare `{}` as `__managed__`.",
                                    writes ? "cudaMemcpyToSymbol" : "cudaMemcpyFromSymbol", name)};
}

}  // namespace warpstep::diagnosis
