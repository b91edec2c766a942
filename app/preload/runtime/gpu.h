// The real CUDA runtime, which this library stands in front of.
#pragma once

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cstdio>
#include <string>

#include "core/model/address.h"
#include "core/model/device.h"

#define WARPSTEP_SPELLING(name) #name
/// libcudart's own `function`. The name is expanded first, because CUDA's headers rename some functions by macro.
#define WARPSTEP_REAL(function)                                                                                       \
  ([] {                                                                                                               \
    static const auto found = reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, WARPSTEP_SPELLING(function))); \
    return found;                                                                                                     \
  }())

namespace warpstep::runtime {

DeviceInfo describe_device(DeviceKind kind, const cudaDeviceProp& properties);

/// For the runtime's own calls: a failure must not become the program's last error.
cudaError_t quietly(cudaError_t status);

bool fetch_from_gpu(std::uint8_t* to, AddressRange from);

/// Keeps what the driver prints for kernels while it lives, so that the text appears when the program itself waits.
class HeldOutput {
 public:
  explicit HeldOutput(std::string& held);
  ~HeldOutput();
  HeldOutput(const HeldOutput&) = delete;
  HeldOutput& operator=(const HeldOutput&) = delete;

 private:
  std::string& held_;
  FILE* original_;
  char* text_ = nullptr;
  std::size_t size_ = 0;
  FILE* memory_;
};

}  // namespace warpstep::runtime
