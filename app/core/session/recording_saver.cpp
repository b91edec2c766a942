#include "core/session/recording_saver.h"

#include <fmt/format.h>

#include "core/model/value.h"
#include "core/session/saved_run.h"

namespace warpstep::session {

void RecordingSaver::prepare(recording::Form form, Link place) {
  task.forget_report();
  if (task.report().outcome != SaveReport::Outcome::none) return;
  form_ = form;
  place_ = std::move(place);
  name = has_notes() && program_.lesson() ? program_.lesson()->id + "-" + run_.variant->id
                                          : run_.player.request().build.sources[0].stem().string();
  name += recording::extension_of(form_);
}

std::filesystem::path RecordingSaver::file() const {
  const std::string extension(recording::extension_of(form_));
  return destination_of(name.ends_with(extension) ? name : name + extension);
}

bool RecordingSaver::may_write(const Job& job) {
  return task.may_write(job.file, job.may_replace, [&] { recording::check_destination(job.file, {}, job.form); });
}

void RecordingSaver::start(bool may_replace) {
  Job job{.file = file(), .may_replace = may_replace, .run = run_.player.run_number(), .form = form_, .place = place_};
  if (keeps_notes && has_notes()) job.lesson = excerpt(*lesson(), *run_.variant);
  if (!may_write(job)) return;
  waiting_ = std::move(job);
  task.conclude({SaveReport::Outcome::running, "Running the program to its end…"});
}

void RecordingSaver::update() {
  task.update();
  if (!waiting_) return;
  const bool is_closed = run_.player.run_number() != waiting_->run || !can_record();
  if (!is_closed && !run_.trace().is_finished()) return run_.player.run_on();
  const Job job = *std::exchange(waiting_, std::nullopt);
  if (is_closed)
    return task.conclude(
        {SaveReport::Outcome::failed, "**Not saved:** that run was closed before it came to its end."});
  // Running to the end may have taken a long time.
  if (!may_write(job)) return;
  const Profile profile = run_.state().is_recording ? run_.state().recorded_profile : run_.player.request().profile;
  task.start([job, profile, state = run_.player.shared_state(), &backend = run_.player.backend()](
                 const std::stop_token& stop, const TellProgress& tell) {
    recording::Recording made = to_recording(*state->program, state->trace);
    made.profile = profile;
    made.lesson = job.lesson;
    if (job.form == recording::Form::plain) {
      return fmt::format("**Saved** the run to `{}` ({}). Anyone with Warpstep can open it.", job.file.string(),
                         format_bytes(recording::save(made, job.file, stop)));
    }
    const std::string page =
        backend.make_page(job.file.stem(), recording::encode_checked(made, job.file, stop), job.place, stop, tell);
    replace_file(job.file, page);
    return fmt::format("**Saved** the run to `{}` ({}). Anyone can open it in a browser.", job.file.string(),
                       format_bytes(page.size()));
  });
}

}  // namespace warpstep::session
