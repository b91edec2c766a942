#include "diagnosis/error_codes.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <csignal>
#include <map>

namespace warpstep::diagnosis {
namespace {

struct Signal {
  const char* name;
  const char* meaning;
};

const std::map<int, Signal>& signals() {
  static const std::map<int, Signal> table = {
      {SIGSEGV, {"SIGSEGV", "The CPU touched an address that the program may not use."}},
      {SIGBUS, {"SIGBUS", "The CPU touched memory that is mapped but cannot be reached."}},
      {SIGABRT,
       {"SIGABRT",
        "The program aborted: an assertion failed, an exception was not caught, or the heap was found damaged."}},
      {SIGFPE, {"SIGFPE", "An integer was divided by zero."}},
      {SIGILL, {"SIGILL", "The CPU met an invalid instruction, as when a function ends without returning its value."}},
      {SIGKILL, {"SIGKILL", "The program was killed from outside, perhaps for using too much memory."}},
      {SIGPIPE, {"SIGPIPE", "The program wrote to a pipe that nobody reads any more."}},
      {SIGINT, {"SIGINT", "The program was interrupted."}},
      {SIGTERM, {"SIGTERM", "The program was asked to end."}},
  };
  return table;
}

}  // namespace

std::string error_name(Status status) { return cudaGetErrorName(static_cast<cudaError_t>(status)); }

std::string error_meaning(Status status) {
  switch (status) {
    case cudaSuccess: return "The call worked.";
    case cudaErrorInvalidValue:
      return "An argument is out of range, or is not the kind of pointer that the call needs.";
    case cudaErrorMemoryAllocation: return "There is not that much memory free.";
    case cudaErrorInitializationError:
      return "CUDA could not start. It cannot in a forked child whose parent has used it.";
    case cudaErrorCudartUnloading: return "CUDA has shut down already: the call came after main, from a destructor.";
    case cudaErrorInvalidConfiguration: return "The launch asks for a grid or a block that the device does not allow.";
    case cudaErrorInvalidPitchValue: return "A pitch, which is in bytes, is smaller than a row or larger than allowed.";
    case cudaErrorInvalidSymbol: return "The argument is not a __device__ or __constant__ variable.";
    case cudaErrorInvalidMemcpyDirection: return "The copy's last argument is not a direction that it allows.";
    case cudaErrorInsufficientDriver: return "The NVIDIA driver is missing, or older than this CUDA toolkit.";
    case cudaErrorDevicesUnavailable: return "The GPU is busy, or this process has lost it after a kernel's fault.";
    case cudaErrorInvalidDeviceFunction: return "The function is not a kernel, or was not compiled for this GPU.";
    case cudaErrorNoDevice: return "No CUDA GPU was found.";
    case cudaErrorInvalidDevice: return "There is no GPU with that number.";
    case cudaErrorNoKernelImageForDevice: return "The program holds no code that this GPU can run.";
    case cudaErrorUnsupportedPtxVersion: return "nvcc is newer than the driver, which cannot read its device code.";
    case cudaErrorInvalidResourceHandle:
      return "The stream or event was never created, is destroyed, or was never recorded.";
    case cudaErrorNotReady: return "The work is still running. This is an answer, not a failure.";
    case cudaErrorIllegalAddress:
      return "A kernel used an address that the GPU cannot reach. Old posts call this error 77.";
    case cudaErrorLaunchOutOfResources:
      return "The block needs more registers than the GPU has; use fewer threads in it.";
    case cudaErrorLaunchTimeout: return "A kernel ran for too long on a GPU that also drives a display.";
    case cudaErrorAssert: return "An assert failed in a kernel.";
    case cudaErrorIllegalInstruction: return "A kernel ran an instruction that is not valid where it stood.";
    case cudaErrorMisalignedAddress: return "A kernel used an address that is not a multiple of the value's size.";
    case cudaErrorLaunchFailure: return "A kernel stopped abnormally, as after a trap or when its stack overflows.";
    case cudaErrorCooperativeLaunchTooLarge:
      return "A cooperative launch needs all its blocks on the GPU at once, and they do not fit.";
    case cudaErrorStreamCaptureUnsupported:
      return "This call cannot be made while a stream is being captured, and the default stream cannot be captured.";
    case cudaErrorStreamCaptureInvalidated:
      return "An earlier call that is not allowed during a capture has spoilt it.";
    case cudaErrorStreamCaptureUnjoined:
      return "A stream that joined the capture was not waited for by the one that began it.";
    case cudaErrorStreamCaptureImplicit:
      return "The default stream waits for all others, so it cannot be used while one is being captured.";
    default: return fmt::format("CUDA describes it as: {}.", cudaGetErrorString(static_cast<cudaError_t>(status)));
  }
}

std::string error_label(Status status) { return fmt::format("{} (`{}`)", status, error_name(status)); }

std::string signal_name(int signal) {
  return signals().contains(signal) ? signals().at(signal).name : fmt::format("signal {}", signal);
}

std::string signal_meaning(int signal) {
  return signals().contains(signal) ? signals().at(signal).meaning : "The program did not handle it.";
}

}  // namespace warpstep::diagnosis
