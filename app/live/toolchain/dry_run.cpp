#include "live/toolchain/dry_run.h"

#include "core/model/source.h"

namespace warpstep::toolchain {

std::string DryRun::variable(const std::string& name) const {
  const auto found = variables.find(name);
  return found == variables.end() ? "" : found->second;
}

DryRun dry_run(std::vector<std::string> command, const ToolOptions& options) {
  constexpr std::string_view mark = "#$ ";
  command.insert(command.begin() + 1, "--dryrun");
  ToolResult result = run_tool(command, options);
  const SourceFile log{.text = std::move(result.output)};
  DryRun plan;
  bool is_clear = result.status == 0;
  for (std::string_view line : log.lines()) {
    if (!line.starts_with(mark)) {
      is_clear = is_clear && plan.variables.empty();
      plan.warnings.append(line).append("\n");
      continue;
    }
    line.remove_prefix(mark.size());
    const std::size_t end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (end != std::string_view::npos && line[end] == '=') {
      plan.variables[std::string(line.substr(0, end))] = line.substr(end + 1);
    } else {
      plan.commands.emplace_back(line);
    }
  }
  if (!is_clear) plan.commands.clear();
  return plan;
}

}  // namespace warpstep::toolchain
