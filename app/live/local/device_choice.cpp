#include "live/local/device_choice.h"

namespace warpstep::local {

DeviceChoice::DeviceChoice(DeviceRequest request)
    : request_(request), probe_(std::async(std::launch::async, [request] {
        return request == DeviceRequest::simulator ? GpuProbe{.problem = "--device sim was given"} : gpu::probe_gpu();
      })) {}

void DeviceChoice::require_device() const {
  if (request_ != DeviceRequest::gpu || probe_.get().available) return;
  throw UserError("no GPU can be used: " + probe_.get().problem +
                  ". Or leave out --device gpu, to run on the simulator.");
}

DeviceKind DeviceChoice::kind(Profile profile) const {
  return profile == Profile::standard && probe_.get().available ? DeviceKind::gpu : DeviceKind::simulator;
}

const GpuProbe* DeviceChoice::probe() const {
  return probe_.wait_for(std::chrono::seconds(0)) == std::future_status::ready ? &probe_.get() : nullptr;
}

recorder::RecordOptions DeviceChoice::record_options(const toolchain::Installation& installation,
                                                     Profile profile) const {
  const auto choose = [choice = *this, profile] {
    using protocol::DeviceAnswer;
    if (profile == Profile::windows) return DeviceAnswer::simulator_windows;
    return choice.kind(profile) == DeviceKind::gpu ? DeviceAnswer::gpu : DeviceAnswer::simulator;
  };
  return {.runtime_library = installation.runtime_library(), .choose_device = choose};
}

}  // namespace warpstep::local
