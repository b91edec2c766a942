#include "core/session/speed_study.h"

#include <algorithm>

namespace warpstep::session {
namespace {

/// The checked run has finished, and it is far the slower, so this is reached only by a run that behaves otherwise.
constexpr double timing_limit = 120;
constexpr std::size_t max_distinct_launches = 64;

template <class Question, class T>
Study<T> study(LatestTask<Question, T>& task, const Question& question) {
  const auto reply = task.reply_to(question);
  if (!reply) return {.is_busy = true};
  if (!reply->problem.empty()) return {.problem = reply->problem};
  return {.value = std::shared_ptr<const T>(reply, &reply->answer), .is_busy = !reply->is_final};
}

bool is_alike(const Launch& one, const Launch& other) {
  return one.host_function == other.host_function && one.shape.grid == other.shape.grid &&
         one.shape.block == other.shape.block;
}

}  // namespace

std::string StudiedProgram::why_untimed() const {
  return state.is_recording ? why_no_recorded_time : speed::why_untimed(state.trace.steps, device());
}

LaunchStudy::LaunchStudy(TaskPool& pool)
    : counts_(pool,
              [](const Question& asked, const std::stop_token& stop, const auto& publish) {
                const auto gather = [&](const Traffic& traffic, double progress) {
                  Counted counted{.progress = progress, .is_whole = traffic.is_whole};
                  counted.tally.add(traffic, *asked.launch, asked.program->sources);
                  counted.verdict = speed::judge(counted.tally, asked.launch->shape);
                  return counted;
                };
                const replay::Replay replay(asked.launch, asked.program);
                const auto on_progress = [&](const Traffic& traffic, double progress) {
                  publish(gather(traffic, progress));
                };
                return gather(speed::count_traffic(replay, stop, on_progress), 1);
              }),
      occupancy_(pool, [](const Question& asked, const std::stop_token& stop, const auto& /*publish*/) {
        const local::OptimisedBuild build =
            local::build_optimised(asked.build, asked.program->sources, asked.device, asked.installation, stop);
        std::optional<Traffic> kernel;
        if (asked.launch->capture) {
          const replay::Replay replay(asked.launch, asked.program);
          kernel = {replay.capture().setting.symbol, replay.kernel().static_shared_size};
        }
        return Placed{local::occupancy_of(*asked.launch, kernel ? &*kernel : nullptr, build), build.gpu};
      }) {}

Study<Counted> LaunchStudy::counts(const StudiedProgram& program, const std::shared_ptr<const Launch>& launch) {
  if (launch->run && launch->capture) {
    Study<Counted> counted = study(counts_, Question{launch, program.state.program});
    is_counting_ = counted.is_busy;
    return counted;
  }
  counts_.drop();
  return {.problem = !launch->run ? speed::why_uncounted(*launch)
                                  : "what this launch started from was not kept, so it cannot be replayed. `warpstep "
                                    "run --traffic` counts every launch as it runs"};
}

Study<Placed> LaunchStudy::occupancy(const StudiedProgram& program, const std::shared_ptr<const Launch>& launch) {
  if (!launch->run) return {.problem = speed::why_uncounted(*launch)};
  if (program.state.is_recording) return {.problem = why_no_recorded_occupancy};
  return study(occupancy_,
               Question{launch, program.state.program, program.request.build, program.installation, program.device()});
}

void LaunchStudy::rest() {
  if (std::exchange(is_counting_, false)) counts_.drop();
}

void LaunchStudy::drop() {
  counts_.drop();
  occupancy_.drop();
}

TimeStudy::TimeStudy(TaskPool& pool)
    : times_(pool, [](const std::shared_ptr<const Job>& job, const std::stop_token& stop, const auto& /*publish*/) {
        const local::OptimisedBuild build =
            local::build_optimised(job->request.build, job->program->sources, job->device, job->installation, stop);
        return local::time_launches(job->steps, build, job->installation, {job->request.arguments, timing_limit, stop});
      }) {}

void TimeStudy::start(const StudiedProgram& program) {
  if (program.state.is_recording) return stop();
  job_ = std::make_shared<const Job>(
      Job{program.state.program, program.state.trace.steps, program.request, program.installation, program.device()});
}

void TimeStudy::stop() {
  job_.reset();
  times_.drop();
}

Study<speed::Times> TimeStudy::times(const StudiedProgram& program) {
  if (job_ && job_->program != program.state.program) stop();
  return job_ ? study(times_, job_) : Study<speed::Times>();
}

std::vector<std::shared_ptr<const Launch>> distinct_launches(const Trace& trace, const Launch* except) {
  std::vector<std::shared_ptr<const Launch>> found;
  for (const auto& step : trace.steps) {
    for (const auto& launch : step->launches) {
      if (!launch->run || launch.get() == except) continue;
      if (std::ranges::none_of(found, [&](const auto& other) { return is_alike(*launch, *other); }))
        found.push_back(launch);
      if (found.size() == max_distinct_launches) return found;
    }
  }
  return found;
}

std::size_t counterpart(const std::vector<std::shared_ptr<const Launch>>& launches, const Launch& launch,
                        bool is_own_program) {
  const auto distance = [&](const std::shared_ptr<const Launch>& other) {
    const bool is_same_kernel = other->kernel == launch.kernel;
    const std::uint32_t apart = std::max(other->number, launch.number) - std::min(other->number, launch.number);
    const bool has_other_grid = !is_own_program && is_same_kernel && other->shape.grid != launch.shape.grid;
    return std::tuple(is_same_kernel == is_own_program, has_other_grid, apart, other->number < launch.number);
  };
  return std::ranges::min_element(launches, {}, distance) - launches.begin();
}

}  // namespace warpstep::session
