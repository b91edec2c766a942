// Saves a buffer under a name and in a format that the learner chooses.
#pragma once

#include "core/cells/export.h"
#include "core/session/save_task.h"

namespace warpstep::session {

class BufferExporter {
 public:
  struct Subject {
    const Region& buffer;
    Arrangement shown;
    const ColourScale& scale;
    std::size_t step = 0;
  };

  explicit BufferExporter(TaskPool& pool) : task(pool) {}

  /// Suggests a name.
  void prepare(const Subject& subject);
  void turn_format(int way);
  /// Between one slice and the whole volume.
  void toggle_part(const Subject& subject);
  /// Its extension, if it is a format's, chooses the format.
  void type_name(std::string name);
  void start(const Subject& subject, bool may_replace);

  const std::string& name() const { return name_; }
  bool is_whole() const { return is_whole_; }
  /// "PNG: a picture"
  const char* format_label() const;
  Export job_for(const Subject& subject) const;
  std::filesystem::path file() const;

  SaveTask task;

 private:
  void suggest_name(const Subject& subject);

  std::string name_;
  bool is_name_typed_ = false;
  FileFormat format_ = FileFormat::png;
  bool is_whole_ = false;
};

}  // namespace warpstep::session
