#include "core/cells/shape.h"
#include "support/programs.h"

namespace warpstep::testing {
namespace {

Pointer pointer_in(const Step& step, const char* variable) {
  return follow(step, Value::of(region_named(step, variable)));
}

}  // namespace

WARPSTEP_ON_EACH_DEVICE(Memory);

TEST_P(Memory, EachStateOfAPointerIsToldApart) {
  const auto record = run(data_path("programs/pointers.cu"), {GetParam()});
  const Step& step = last_step_on(record, 28);
  EXPECT_EQ(pointer_in(step, "unset").state, PointerState::never_set);
  EXPECT_EQ(pointer_in(step, "null").state, PointerState::null);
  EXPECT_EQ(pointer_in(step, "dead").state, PointerState::dangling);
  const Region* heap = pointer_in(step, "lost").target;
  ASSERT_NE(heap, nullptr);
  EXPECT_EQ(heap->type->name, "double");
  EXPECT_TRUE(Value::of(*heap, 4).never_set());
  EXPECT_EQ(last_step_on(record, 29).find(heap->id)->life, Life::leaked);
  EXPECT_EQ(pointer_in(last_step_on(record, 31), "device").state, PointerState::dangling);
  EXPECT_THAT(findings_of(record), IsEmpty());
}

TEST_P(Memory, DeviceMemoryHasTypesPointersAndUnwrittenCells) {
  const auto record = run(data_path("programs/pointers.cu"), {GetParam()});
  const Step& step = last_step_on(record, 27);
  const Region& node = *pointer_in(step, "device").target;
  EXPECT_EQ(node.space, Space::device);
  const Region* values = follow(step, Value::of(node).member(node.type->members.at(0))).target;
  ASSERT_NE(values, nullptr);
  EXPECT_EQ(values->name, "host.values");
  EXPECT_EQ(guess_shape(step, *values).columns, 8);
  EXPECT_EQ(Value::of(*values, 22).bits(), std::bit_cast<std::uint32_t>(12.0F));
  EXPECT_TRUE(Value::of(*values, 23).never_set());

  // At the launch the kernel has its parameter, and has not written yet.
  const Step& launch = last_step_on(record, 26);
  EXPECT_EQ(region_named(launch, "values").space, Space::parameter);
  EXPECT_TRUE(Value::of(*launch.find(values->id), 22).never_set());
  EXPECT_EQ(last_step_on(record, 8).kind, StepKind::kernel);
}

TEST_P(Memory, EarlierStepsKeepTheirBuffersAfterAStickyError) {
  const auto record = run(data_path("programs/sticky.cu"), {GetParam()});
  const Contents& cells = *pointer_in(last_step_on(record, 12), "cells").target->contents;
  EXPECT_EQ(cells.read_bits(63 * sizeof(int), sizeof(int)), 189);
  if (GetParam() != local::DeviceRequest::gpu) return;
  std::array<int, 64> copy{};
  ASSERT_TRUE(cells.device_copy->read(0, {reinterpret_cast<std::uint8_t*>(copy.data()), sizeof copy}));
  EXPECT_EQ(copy[63], 189);
}

}  // namespace warpstep::testing
