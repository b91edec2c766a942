#include "core/simulator/block.h"

namespace warpstep::simulator {

ThreadAt Warp::describe(const Op& op, std::uint32_t lane) const {
  return grid->sites.describe(site(op), block->id.number, index * warp_size + lane);
}

void Warp::end_launch(const Op& op, LaneMask lanes, End end, std::string detail) const {
  grid->outcome.end = end;
  grid->outcome.detail = std::move(detail);
  grid->outcome.ended_by = describe(op, first_lane(lanes));
  for (Tracer* tracer : grid->request.tracers) tracer->on_end(*this);
  throw LaunchEnded();
}

}  // namespace warpstep::simulator
