// A finished run whose launches are opened, as the window opens them.
#pragma once

#include "core/replay/regions.h"
#include "core/replay/stepping.h"
#include "support/programs.h"

namespace warpstep::testing {

struct InsideRun {
  explicit InsideRun(const std::filesystem::path& source, const Setting& setting = {})
      : program(std::make_shared<const Program>(compiled(source))), record(run(source, setting)) {}

  /// The first launch of that kernel, with its step.
  std::pair<std::shared_ptr<const Launch>, std::size_t> launch_of(std::string_view kernel) const {
    for (std::size_t step = 0; step < record.steps.size(); ++step) {
      for (const auto& launch : record.steps[step]->launches) {
        if (launch->kernel == kernel) return {launch, step};
      }
    }
    throw std::runtime_error("no launch of " + std::string(kernel));
  }

  std::shared_ptr<const replay::Replay> replay_of(std::string_view kernel) const {
    const auto launch = launch_of(kernel).first;
    if (!launch->capture) throw std::runtime_error("no capture of " + std::string(kernel));
    return std::make_shared<const replay::Replay>(launch, program);
  }

  Region region_of(std::string_view kernel, std::string_view name) const {
    const replay::Regions regions(replay_of(kernel), record.steps, launch_of(kernel).second);
    for (Region region : regions.all()) {
      region.type = &byte_type();
      if (region.name == name) return region;
    }
    throw std::runtime_error("no buffer " + std::string(name));
  }

  /// The first that holds the text.
  SourceLocation line(std::string_view text) const {
    const auto lines = program->sources.files[0].lines();
    for (int i = 0; i < std::ssize(lines); ++i) {
      if (lines[i].find(text) != std::string_view::npos) return {0, i + 1};
    }
    throw std::runtime_error("no line has " + std::string(text));
  }

  std::shared_ptr<const Program> program;
  session::Trace record;
};

inline int int_at(const replay::Images& images, RegionId id, std::uint64_t index) {
  return static_cast<int>(images.at(id)->read_bits(4 * index, 4).value());
}

}  // namespace warpstep::testing
