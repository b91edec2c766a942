// Runs every form on a GPU of compute capability 9.0 or later, and prints the table. Needs CUDA 12.8 or later.
//
//   warpstep_record_instructions > tests/data/instructions.gpu.tsv
//
// With --all it lists every result. To find the case behind a wrong digest, name that table in
// WARPSTEP_INSTRUCTION_TABLE and run the test again. With --ptx it prints the kernels, for ptxas, and needs no GPU.
#include <cuda_runtime_api.h>

#include <iostream>
#include <stdexcept>

#include "core/simulator/instructions/form_kernel.h"
#include "core/simulator/instructions/table.h"

namespace warpstep::testing {
namespace {

/// A digest cannot stand in for approximate results, so more of those are listed.
constexpr std::size_t listed_if_exact = 24;
constexpr std::size_t listed_if_approximate = 1024;

void check(cudaError_t status, const std::string& task) {
  if (status != cudaSuccess) throw std::runtime_error(task + ": " + cudaGetErrorString(status));
}

std::string kernel_name(std::size_t index) { return "form" + std::to_string(index); }

std::string module_text(const std::vector<Form>& forms) {
  std::string text = module_header;
  for (std::size_t i = 0; i < forms.size(); ++i) text += form_kernel(forms[i], kernel_name(i));
  return text;
}

/// Without optimisation, as nvcc -G would.
cudaLibrary_t assemble(const std::string& ptx) {
  cudaJitOption option = cudaJitOptimizationLevel;
  void* level = nullptr;
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, ptx.c_str(), &option, &level, 1, nullptr, nullptr, 0), "Assembling the forms");
  return library;
}

void print_header() {
  cudaDeviceProp device{};
  int driver = 0;
  check(cudaGetDeviceProperties(&device, 0), "Finding a GPU");
  check(cudaDriverGetVersion(&driver), "Finding the driver");
  const auto version = [](int number) {
    return std::to_string(number / 1000) + "." + std::to_string(number / 10 % 100);
  };
  std::cout << "# Recorded by tests/instructions/recorder.cpp on " << device.name << " (sm_" << device.major
            << device.minor << "), CUDA toolkit " << version(CUDART_VERSION) << ", driver for CUDA " << version(driver)
            << ".\n# Form, digest of its " << case_count << " cases, results of the first cases.\n";
}

void record(const std::vector<Form>& forms, bool lists_all) {
  constexpr std::size_t size = case_count * sizeof(Case);
  print_header();
  cudaLibrary_t library = assemble(module_text(forms));
  struct {
    void* cases = nullptr;
  } parameter;
  check(cudaMalloc(&parameter.cases, size), "Allocating");
  for (std::size_t i = 0; i < forms.size(); ++i) {
    const std::string name = forms[i].name();
    std::vector<Case> cases = cases_for(forms[i].sources);
    cudaKernel_t kernel = nullptr;
    std::array<void*, 1> arguments = {&parameter};
    check(cudaLibraryGetKernel(&kernel, library, kernel_name(i).c_str()), name);
    check(cudaMemcpy(parameter.cases, cases.data(), size, cudaMemcpyHostToDevice), name);
    check(cudaLaunchKernel(kernel, case_count / form_block_size, form_block_size, arguments.data(), 0, nullptr), name);
    check(cudaMemcpy(cases.data(), parameter.cases, size, cudaMemcpyDeviceToHost), name);
    const std::size_t listed = forms[i].bound != nullptr ? listed_if_approximate : listed_if_exact;
    std::cout << table_line(name, cases, lists_all ? case_count : listed) << '\n';
  }
}

}  // namespace
}  // namespace warpstep::testing

int main(int count, char** arguments) try {
  using namespace warpstep::testing;
  const std::string option = count > 1 ? arguments[1] : "";
  if (count > 2 || (count == 2 && option != "--all" && option != "--ptx")) {
    throw std::runtime_error("Usage: warpstep_record_instructions [--all | --ptx]");
  }
  if (option == "--ptx") {
    std::cout << module_text(all_forms());
  } else {
    record(all_forms(), option == "--all");
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
