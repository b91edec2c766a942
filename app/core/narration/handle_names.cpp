// What the learner calls a stream or an event.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/model/value.h"
#include "core/narration/stream_order.h"
#include "core/syntax/code.h"

namespace warpstep::narration {
namespace {

struct Holder {
  std::string path;
  Address address = 0;
  bool is_parameter = false;
};

/// By the handle that they hold, outermost first.
using Holders = std::map<Address, std::vector<Holder>>;

void find_holders(const Step& step, Holders& holders) {
  for (const Region& region : step.regions) {
    if (region.name.empty() || region.is_temporary) continue;
    for_each_pointer(region, [&](const Value& pointer, const std::string& path) {
      const auto wanted = holders.find(pointer.bits().value_or(0));
      if (wanted != holders.end()) wanted->second.push_back({path, pointer.address(), region.is_parameter});
    });
  }
}

/// `queue` for `cudaStreamCreate(&queue)`.
std::string as_written(const Sources& sources, const Call& creation) {
  const auto arguments = syntax::call_arguments(sources, creation.location, creation.name);
  return !arguments.empty() && arguments[0].is("&", 1) ? arguments[0].operands[0].text() : "";
}

}  // namespace

std::vector<std::string> name_handles(const Sources& sources, const Steps& steps, const std::vector<Handle>& handles,
                                      const std::string& unknown) {
  std::map<std::size_t, std::vector<std::size_t>> by_step;
  for (std::size_t i = 0; i < handles.size(); ++i) by_step[handles[i].step].push_back(i);
  std::vector<std::string> names(handles.size());
  std::map<SourceLocation, std::string> written;
  // A GPU hands out a destroyed handle again, while the old variable still holds it.
  std::set<std::pair<Address, std::string>> taken;
  for (const auto& [step, indices] : by_step) {
    Holders holders;
    for (const std::size_t i : indices) holders[handles[i].value];
    find_holders(*steps[step], holders);
    // The step may have left the variable's scope.
    if (step > 0) find_holders(*steps[step - 1], holders);
    for (const std::size_t i : indices) {
      const Handle& handle = handles[i];
      const std::vector<Holder>& found = holders[handle.value];
      const auto best = std::ranges::min_element(found, {}, [&](const Holder& holder) {
        return std::tuple(holder.is_parameter, holder.address != handle.creation->source,
                          taken.contains({handle.value, holder.path}));
      });
      if (best != found.end()) {
        taken.emplace(handle.value, names[i] = best->path);
        continue;
      }
      const auto [text, is_new] = written.try_emplace(handle.creation->location);
      if (is_new) text->second = as_written(sources, *handle.creation);
      names[i] = text->second.empty() ? unknown : text->second;
    }
  }
  return names;
}

}  // namespace warpstep::narration
