// A launch's buffers and shared arrays as regions, named as the kernel names them, for drawing and for words.
#pragma once

#include "core/model/step.h"
#include "core/replay/memory.h"

namespace warpstep::replay {

/// The id of a shared array in Images. No allocation has one so high.
constexpr RegionId shared_id(const Launch& launch, std::size_t index) {
  return (RegionId{1} << 60U) + (RegionId{launch.number} << 16U) + index;
}

/// Immutable. Its types live as long as it and the run's record do.
class Regions {
 public:
  /// The launch was made in `steps[step]`, from which the host's names and types come.
  Regions(std::shared_ptr<const Replay> replay, const Steps& steps, std::size_t step);

  const Replay& replay() const { return *replay_; }
  /// In the order of the kernel's parameters, and then the shared ones. They have no contents.
  const std::vector<Region>& all() const { return regions_; }
  /// Both are null when there is none.
  const Region* find(RegionId id) const;
  const Region* at(Address address) const;
  /// What the host calls it, or else the kernel.
  const std::string& host_name(const Region& region) const { return host_names_[&region - regions_.data()]; }

  /// A step for pictures: these regions with the contents in `images`, and the host's small variables, which hint at
  /// their shapes. A region without an image is left out.
  Step step_with(const Images& images) const;

 private:
  void add_buffer(const CapturedBuffer& buffer, const Steps& steps, std::size_t step);
  void add_shared();

  std::shared_ptr<const Replay> replay_;
  std::vector<Region> regions_;
  std::vector<std::string> host_names_;
  Step setting_;
};

/// The size of one of a region's cells: a number, or a whole struct.
inline std::uint64_t cell_size(const Region& region) {
  return std::max<std::uint64_t>(1, region.type->innermost().size);
}

/// "tile[3][4]", "points[7].x"
std::string cell_name(const Region& region, std::uint64_t offset);

}  // namespace warpstep::replay
