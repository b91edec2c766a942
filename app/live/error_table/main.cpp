// Run by the build: prints CUDA's names and messages for core/error_codes, which may not link the runtime.
#include <cuda_runtime_api.h>

#include <iomanip>
#include <iostream>

int main() {
  for (int status = 0; status <= cudaErrorApiFailureBase; ++status) {
    const auto error = static_cast<cudaError_t>(status);
    if (const std::string name = cudaGetErrorName(error); name.starts_with("cuda"))
      std::cout << "CUDA_ERROR(" << name << ", " << status << ", " << std::quoted(cudaGetErrorString(error)) << ")\n";
  }
}
