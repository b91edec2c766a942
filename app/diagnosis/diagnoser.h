// Examines each step as it is recorded, and keeps the findings: causes first, with their consequences beneath them.
#pragma once

#include "diagnosis/evidence.h"

namespace warpstep::diagnosis {

class Diagnoser {
 public:
  /// Call once for each step, in order, with that step as `evidence.now()`.
  void examine(const Evidence& evidence);
  const std::vector<Finding>& findings() const { return findings_; }

 private:
  /// A launch that was refused, whose story goes on.
  struct Refusal {
    std::size_t finding = 0;
    std::shared_ptr<const Launch> launch;
    bool collected = false;
    bool copied_back = false;
  };

  /// Returns the finding's index. One of the same kind at the same line is not added again.
  std::size_t add(Finding finding);
  void add_consequence(std::size_t finding, SourceLocation location, std::string note);
  void examine_call(const Evidence& evidence, const Call& call);
  void follow_refusal(const Evidence& evidence, const Call& call, Refusal& refusal);
  void examine_end(const Evidence& evidence);
  bool has_error() const;

  std::vector<Finding> findings_;
  std::size_t step_ = 0;
  std::vector<Refusal> refusals_;
  Status fault_ = 0;
  std::size_t fault_finding_ = 0;
  int fault_reports_ = 0;
};

}  // namespace warpstep::diagnosis
