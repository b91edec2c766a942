#include "core/diagnosis/calls/graph_calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/diagnosis/calls/sides.h"

namespace warpstep::diagnosis {
namespace {

struct GraphRule {
  std::string_view function;  ///< How its name starts.
  Status status;
  const char* message;
  const char* fix;
};

constexpr Status status_not_supported = 801;
constexpr Status status_update_failure = 910;

constexpr auto graph_rules = std::to_array<GraphRule>({
    {"cudaGraphInstantiate", status_invalid_value, "The graph does not exist, or its edges form a cycle.",
     "Check that the graph was created or captured, and the direction of each edge."},
    {"cudaGraphInstantiate", status_not_supported, "A graph that allocates or frees memory can have only one instance.",
     "Launch the instance that exists, or destroy that first."},
    {"cudaGraphClone", status_not_supported, "A graph that allocates or frees memory cannot be cloned.",
     "Build or capture it again."},
    {"cudaGraphAddMemFreeNode", status_invalid_value,
     "A graph can free only what a graph has allocated, and only once.",
     "Free other memory with `cudaFree`, after the launch."},
    {"cudaGraphAddDependencies", status_invalid_value, "An edge must be new, and must join two nodes of this graph.",
     "Add each edge once, after both of its nodes."},
    {"cudaGraphExecUpdate", status_update_failure,
     "The graph has other nodes or edges than the instance that it is to update.",
     "When this fails, destroy the instance and instantiate the graph."},
});

/// `call.target` is memory that one of the graph's nodes allocates or frees.
Finding explain_graph_memory(const Evidence& evidence, const Call& call) {
  const Side side = side_of(evidence, call, call.target);
  const Region* block = side.pointer.target;
  const std::string name = block != nullptr ? block_name(*block) : "a block";
  if (block == nullptr || block->life == Life::freed) {
    return {.kind = FindingKind::invalid_free,
            .message = fmt::format("This graph frees {}, which is not allocated at this point.", name),
            .fix = "Launch the graph that allocates it first, each time."};
  }
  return {.kind = FindingKind::cuda_error,
          .message = fmt::format("This graph allocates {}, which is still allocated from its last launch.", name),
          .fix =
              "Free it in the graph or between launches, or instantiate the graph with "
              "`cudaGraphInstantiateFlagAutoFreeOnLaunch`.",
          .related = {{block->created, "that launch is here"}}};
}

}  // namespace

std::optional<Finding> explain_graph_call(const Evidence& evidence, const Call& call) {
  if (call.name == "cudaGraphLaunch" && call.target != 0) return explain_graph_memory(evidence, call);
  const auto rule = std::ranges::find_if(graph_rules, [&](const GraphRule& one) {
    return call.name.starts_with(one.function) && call.status == one.status;
  });
  if (rule == graph_rules.end()) return std::nullopt;
  return Finding{.kind = FindingKind::cuda_error, .message = rule->message, .fix = rule->fix};
}

}  // namespace warpstep::diagnosis
