// The backend of the viewer in a browser. It opens recordings, and has the page fetch those of a site's lessons.
#pragma once

#include "core/session/recording_backend.h"

namespace warpstep::web {

class PageBackend : public session::RecordingBackend, session::WebPage {
 public:
  std::unique_ptr<session::Session> open(const session::RunRequest& request, TaskPool& pool) const override;
  const session::WebPage* page() const override { return this; }

 private:
  void choose_recording() const override;
  void download_notebook(const course::Lesson& lesson) const override;
  void copy_link(const session::Link& link) const override;
};

}  // namespace warpstep::web
