#include "core/error_codes/library_codes.h"

#include <algorithm>
#include <array>

namespace warpstep::error_codes {

LibraryCode library_code(Status status) {
  using enum libraries::Library;
  constexpr const char* invalid = "An argument has a value that the library does not accept.";
  constexpr const char* no_memory = "The library could not allocate the memory that it needs.";
  constexpr const char* failed = "The library could not run its work on the GPU, perhaps because of an earlier fault.";
  constexpr const char* internal = "Something failed inside the library, perhaps because of an earlier fault.";
  constexpr const char* unsupported = "The library does not support this combination of arguments.";
  constexpr const char* no_start = "The library could not start, or was given a handle that it did not create.";
  constexpr const char* old_gpu = "This GPU lacks a feature that the call needs.";
  constexpr auto table = std::to_array<LibraryCode>({
      {status_of(cublas, 1), "CUBLAS_STATUS_NOT_INITIALIZED", no_start},
      {status_of(cublas, 3), "CUBLAS_STATUS_ALLOC_FAILED", no_memory},
      {status_of(cublas, 7), "CUBLAS_STATUS_INVALID_VALUE", invalid},
      {status_of(cublas, 8), "CUBLAS_STATUS_ARCH_MISMATCH", old_gpu},
      {status_of(cublas, 11), "CUBLAS_STATUS_MAPPING_ERROR", "A copy to or from the device failed.",
       "Check the two pointers and the sizes. The source comes first."},
      {status_of(cublas, 13), "CUBLAS_STATUS_EXECUTION_FAILED", failed},
      {status_of(cublas, 14), "CUBLAS_STATUS_INTERNAL_ERROR", internal},
      {status_of(cublas, 15), "CUBLAS_STATUS_NOT_SUPPORTED", unsupported},
      {status_of(cufft, 1), "CUFFT_INVALID_PLAN", "The plan does not exist, or has no size yet."},
      {status_of(cufft, 2), "CUFFT_ALLOC_FAILED", no_memory},
      {status_of(cufft, 3), "CUFFT_INVALID_TYPE", "The type of transform is not one that the call takes."},
      {status_of(cufft, 4), "CUFFT_INVALID_VALUE", invalid},
      {status_of(cufft, 5), "CUFFT_INTERNAL_ERROR", internal},
      {status_of(cufft, 6), "CUFFT_EXEC_FAILED", failed},
      {status_of(cufft, 7), "CUFFT_SETUP_FAILED", no_start},
      {status_of(cufft, 8), "CUFFT_INVALID_SIZE", "A size of the transform is not valid."},
      {status_of(cufft, 16), "CUFFT_NOT_SUPPORTED", unsupported},
      {status_of(curand, 101), "CURAND_STATUS_NOT_INITIALIZED", no_start},
      {status_of(curand, 102), "CURAND_STATUS_ALLOCATION_FAILED", no_memory},
      {status_of(curand, 103), "CURAND_STATUS_TYPE_ERROR", "The generator is not of a type that this call takes.",
       "Only pseudorandom generators have a seed, and only quasirandom ones have dimensions or give 64 bits."},
      {status_of(curand, 104), "CURAND_STATUS_OUT_OF_RANGE", invalid},
      {status_of(curand, 105), "CURAND_STATUS_LENGTH_NOT_MULTIPLE",
       "The count must be even for normal values, and a multiple of the dimensions for quasirandom ones.",
       "Round the count up, and the size of the allocation with it."},
      {status_of(curand, 201), "CURAND_STATUS_LAUNCH_FAILURE", failed},
      {status_of(curand, 202), "CURAND_STATUS_PREEXISTING_FAILURE", failed},
      {status_of(curand, 203), "CURAND_STATUS_INITIALIZATION_FAILED", no_start},
      {status_of(curand, 999), "CURAND_STATUS_INTERNAL_ERROR", internal},
  });
  const auto found = std::ranges::find(table, status, &LibraryCode::status);
  return found != table.end() ? *found : LibraryCode{status, "unrecognized status", "The library refused the call."};
}

}  // namespace warpstep::error_codes
