// Runs forms in the simulator. It needs no GoogleTest, so that it also runs in WebAssembly.
#pragma once

#include "core/ptx/parser.h"
#include "core/simulator/instructions/form_kernel.h"
#include "core/simulator/instructions/table.h"
#include "core/simulator/launch.h"

namespace warpstep::testing {

/// A launch of a form over `cases`, which leaves the results in them.
struct FormLaunch : simulator::MemoryMap {
  FormLaunch(const Form& form, std::vector<Case>& cases)
      : module(ptx::parse(module_header + form_kernel(form, "k"))),
        kernel(simulator::decode_kernel(module, module.functions.at("k"), {})) {
    use(cases);
  }

  void use(std::vector<Case>& cases) {
    buffer = {1, {0x10000, cases.size() * sizeof(Case)}, reinterpret_cast<std::uint8_t*>(cases.data())};
  }
  const simulator::Buffer* find(Address address) override { return buffer.range.contains(address) ? &buffer : nullptr; }
  bool tolerates(Address /*address*/) const override { return false; }

  ptx::Module module;
  simulator::Kernel kernel;
  simulator::Buffer buffer;
  simulator::LaunchRequest request{
      {case_count / form_block_size}, {form_block_size}, 0, {{0, 0, 1, 0, 0, 0, 0, 0}}, this};
};

simulator::End simulate(const Form& form, std::vector<Case>& cases);

/// Runs every form, and describes those whose results are not the table's. Empty when all agree.
std::string disagreements(const std::map<std::string, Recording>& table);

}  // namespace warpstep::testing
