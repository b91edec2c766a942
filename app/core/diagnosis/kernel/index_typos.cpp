#include "core/diagnosis/kernel/index_typos.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/syntax/source_text.h"

namespace warpstep::diagnosis {
namespace {

/// Without its comment and its spaces.
std::string packed_line(const Sources& sources, SourceLocation location) {
  const std::string_view line = sources.line_text(location);
  std::string text(line.substr(0, line.find("//")));
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\t'; });
  return text;
}

/// Whether `part` stands in `text`, with no product on either side that would claim one of its ends.
bool has_term(const std::string& text, const std::string& part) {
  const std::size_t at = text.find(part);
  return at != std::string::npos && (at == 0 || text[at - 1] != '*') && text[at + part.size()] != '*';
}

std::optional<IndexTypo> find_wrong_index(const Evidence& evidence, const Launch& launch) {
  for (SourceLocation at = launch.definition; at.known() && at.line <= launch.last_line; ++at.line) {
    const std::string text = packed_line(evidence.sources, at);
    for (const char axis : {'x', 'y', 'z'}) {
      const auto has = [&](const char* sign, const char* other) {
        return has_term(text, fmt::format("blockIdx.{0}{1}{2}.{0}", axis, sign, other)) ||
               has_term(text, fmt::format("{2}.{0}{1}blockIdx.{0}", axis, sign, other));
      };
      const char* note = has("*", "gridDim") ? "`gridDim` counts blocks; it is `blockDim` that counts a block's threads"
                         : has("+", "blockDim") ? "`blockIdx` and `blockDim` are added here, and must be multiplied"
                                                : nullptr;
      if (note != nullptr)
        return IndexTypo{{at, note},
                         fmt::format("A thread's index is `blockIdx.{0} * blockDim.{0} + threadIdx.{0}`.", axis)};
    }
  }
  return std::nullopt;
}

std::optional<IndexTypo> find_comma_operator(const Evidence& evidence, const Launch& launch) {
  const std::vector<std::string> configuration = call_arguments(evidence.sources, launch.location, "<<<");
  for (std::size_t i = 0; i < std::min<std::size_t>(configuration.size(), 2); ++i) {
    const auto definition = definition_of(evidence.sources, configuration[i], launch.location);
    const Written shape = definition.value_or(Written{configuration[i], launch.location});
    const bool is_assigned =
        !definition || packed_line(evidence.sources, shape.location).find(configuration[i] + "=(") != std::string::npos;
    if (is_assigned && shape.text.starts_with('(') && shape.text.find(')') + 1 == shape.text.size() &&
        shape.text.find(',') < shape.text.find('(', 1)) {
      return IndexTypo{{shape.location, fmt::format("`{}` is no pair: C++ keeps only the last number", shape.text)},
                       fmt::format("Write `dim3{}`.", shape.text)};
    }
  }
  return std::nullopt;
}

}  // namespace

void IndexTypo::explain(Finding& finding) const {
  if (finding.kind != "data-race" && finding.kind != "out-of-bounds") return;
  finding.related.insert(finding.related.begin(), place);
  finding.fix = fix;
}

std::optional<IndexTypo> find_index_typo(const Evidence& evidence, const Launch& launch) {
  const std::optional<IndexTypo> typo = find_comma_operator(evidence, launch);
  // With one block, or as many as each has threads, the index may come out right.
  const bool may_matter = launch.shape.grid.count() > 1 && launch.shape.grid != launch.shape.block;
  return typo || !may_matter ? typo : find_wrong_index(evidence, launch);
}

}  // namespace warpstep::diagnosis
