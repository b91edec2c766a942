#include "core/session/open_history.h"

namespace warpstep::session {

Jump jump_to(const CellEvent& event) {
  if (event.kind != CellEvent::Kind::thread) return {event.step};
  const replay::Write& write = event.write;
  return {event.step, event.launch, {write.block, write.warp, replay::Seek::By::access, write.access}, write.lane()};
}

OpenHistory::OpenHistory(TaskPool& pool)
    : stories_(pool, [this](const Asked& asked, const auto& stop, const auto& publish) {
        auto& [program, history] = known_;
        if (std::exchange(program, asked.state->program) != asked.state->program) history.emplace(program);
        return history->tell(asked.state->trace.steps, asked.question, stop, publish);
      }) {}

void OpenHistory::open(std::shared_ptr<const State> state, const CellQuestion& question, const Type& type) {
  close();
  asked_ = {std::move(state), question};
  type_ = {.kind = type.kind, .name = type.name, .size = type.size, .enumerators = type.enumerators};
  cell_ = std::make_shared<const std::vector<AddressRange>>(1, AddressRange{question.offset, question.size});
}

void OpenHistory::close() {
  asked_.reset();
  reply_.reset();
  selected.reset();
  stories_.drop();
}

void OpenHistory::add_lights(std::map<RegionId, figures::CellOverlay>& overlays, const figures::Theme& theme) const {
  if (!asked_) return;
  if (lit() != nullptr) figures::add_lights(overlays, theme, *lit()->regions, {reply_, &lit()->write.sources});
  overlays[asked_->question.region].lights.push_back({"this cell", theme.written, cell_});
}

std::vector<const CellEvent*> OpenHistory::entries() const {
  std::vector<const CellEvent*> all;
  for (const CellStory& story : reply_ ? std::span(reply_->answer) : std::span<const CellStory>()) {
    for (const CellEvent& event : story.events) {
      if (event.kind != CellEvent::Kind::more) all.push_back(&event);
    }
  }
  return all;
}

void OpenHistory::move_selection(int way) {
  if (const std::size_t count = entries().size(); way != 0 && count != 0)
    selected = selected ? (*selected + count + way) % count : 0;
}

const CellEvent* OpenHistory::lit() const {
  const std::vector<const CellEvent*> all = entries();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i]->kind == CellEvent::Kind::thread && selected.value_or(i) == i) return all[i];
  }
  return nullptr;
}

}  // namespace warpstep::session
