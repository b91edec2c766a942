// The viewer for browsers, and what is put into its page. docs/browser.md describes that.
#pragma once

#include "core/session/backend.h"
#include "live/os/installation.h"

namespace warpstep::local {

/// The page with nothing in it. A build tree first makes it or brings it up to date, which takes minutes the first
/// time. Throws UserError.
std::string load_viewer(const toolchain::Installation& installation, const session::TellProgress& tell,
                        const std::stop_token& stop = {});

struct PageContent {
  std::map<std::string, std::string> files;  ///< Their bytes, by their paths in the page's own file system.
  std::string recording;                     ///< The path of one to open.
  session::Link link;                        ///< Where to start, unless the address says.
  std::map<std::string, std::string> runs;   ///< For a site: the address of each run's script, by the run's name.
};

/// `name` is shown, and has no extension.
PageContent with_recording(const std::string& name, std::string bytes, session::Link link = {});
/// Nothing in `content` can be taken for markup or for a script. With `store`, the files go into a script beside the
/// page: it saves that, and returns an address that needs no escaping.
std::string fill_page(std::string viewer, const PageContent& content,
                      const std::function<std::string(const std::string&)>& store = {});
/// A recording as a site keeps it.
std::string as_script(std::string_view recording);

}  // namespace warpstep::local
