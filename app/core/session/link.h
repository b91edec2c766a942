// A place in the window that a web address can name. docs/browser.md lists the keys.
#pragma once

#include <map>
#include <string>

namespace warpstep::session {

class Navigator;

/// Keys and values, such as `lesson` and `step`. They may come from anyone: what makes no sense is passed over.
using Link = std::map<std::string, std::string>;

Link link_to(const Navigator& navigator);
/// Only the keys for the step and the launch, which also fit a recording of the run.
Link link_within_run(const Navigator& navigator);
void follow_link(const Link& link, Navigator& navigator);

}  // namespace warpstep::session
