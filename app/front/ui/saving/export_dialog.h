// Asks where and how to save a buffer, saves it in the background, and says how that went.
#pragma once

#include "front/gl/export.h"
#include "front/ui/saving/save_report.h"

namespace warpstep::ui {

class ExportDialog {
 public:
  struct Subject {
    const Region& buffer;
    Arrangement shown;
    const gl::ColourScale& scale;
    bool is_difference = false;
  };

  void open(const RunView& scene, const Subject& subject);
  /// Call in each frame, open or not. It stands on `corner`.
  void draw(const Painter& painter, Point corner, RunView& scene, const Subject& subject);

 private:
  struct Request {
    int number = 0;
    gl::Export job;
    std::shared_ptr<DeviceStore> store;

    bool operator==(const Request&) const = default;
  };
  using Report = SaveReport;
  using Outcome = SaveReport::Outcome;

  static Report save(const gl::Export& job);
  gl::Export job_for(const Subject& subject) const;
  void suggest_name(const RunView& scene, const Subject& subject);
  void fill(Menu& menu, const Theme& theme, RunView& scene, const Subject& subject);

  Menu::State menu_;
  std::string name_;
  bool is_name_typed_ = false;
  gl::FileFormat format_ = gl::FileFormat::png;
  bool is_whole_ = false;
  Request request_;
  Report report_;
  bool is_report_seen_ = true;
  std::optional<session::LatestTask<Request, Report>> saver_;
};

}  // namespace warpstep::ui
