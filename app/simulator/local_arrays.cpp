#include "simulator/local_arrays.h"

#include <algorithm>

namespace warpstep::simulator {
namespace {

using ptx::OperandKind;

/// Unoptimised code takes an array's address with `add %rd1, %SP, offset`.
const ptx::LocalArray* addressed_by(const ptx::Function& function, const ptx::Instruction& add) {
  if (add.opcode != "add" || add.operands.size() != 3 || add.operands[1].name != "%SP" ||
      add.operands[2].kind != OperandKind::integer)
    return nullptr;
  const auto starts_there = [&](const ptx::LocalArray& array) { return array.offset == add.operands[2].value; };
  const auto found = std::ranges::find_if(function.local_arrays, starts_there);
  return std::ranges::count_if(function.local_arrays, starts_there) == 1 ? &*found : nullptr;
}

}  // namespace

void find_local_arrays(Routine& routine) {
  const ptx::Function& function = *routine.function;
  if (function.local_arrays.empty()) return;
  std::vector<int> writes(routine.register_words / warp_size);
  for (const Op& op : routine.ops) {
    for_each_lane(op.results, [&](std::uint32_t slot) { ++writes[op.slots[slot].word / warp_size]; });
  }
  // Only a register that is written once is sure to point where it first did.
  std::vector<const ptx::LocalArray*> points_into(writes.size());
  const auto target_of = [&](Slot slot) {
    return slot.bank == Bank::registers ? points_into[slot.word / warp_size] : nullptr;
  };
  for (Op& op : routine.ops) {
    const ptx::Instruction& in = *op.source;
    if (in.opcode == "ld" || in.opcode == "st") op.local_array = target_of(op.slots[0]);
    const std::uint32_t result = op.slots[0].word / warp_size;
    if (op.results != 1 || writes[result] != 1 || (in.opcode != "add" && op.flow != Flow::copies)) continue;
    const ptx::LocalArray* taken = addressed_by(function, in);
    points_into[result] = taken != nullptr ? taken : target_of(op.slots[1]);
  }
}

}  // namespace warpstep::simulator
