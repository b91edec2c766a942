// Each instruction in the simulator against what a GPU computed. recorder.cpp says how to record again.
#include <fstream>
#include <set>
#include <sstream>

#include "core/lockstep/lockstep.h"
#include "core/simulator/decoder.h"
#include "core/simulator/instructions/form_launch.h"
#include "support/basics.h"

namespace warpstep::testing {
namespace {

using simulator::End;

/// False if it gives up.
bool run_in_lockstep(const FormLaunch& launch) {
  struct : lockstep::BlockObserver {
    void before_write(const lockstep::BlockAccess&) override {}
    void on_access(const lockstep::BlockAccess&) override {}
    void on_barrier() override {}
    void on_long_block(std::uint64_t) override {}
  } observer;
  lockstep::Lockstep machine(*lockstep::code_of(launch.kernel), launch.kernel, launch.request, observer);
  try {
    for (std::uint64_t block = 0; block < launch.request.grid.count(); ++block)
      machine.run_block(block, lockstep::Lockstep::Fusing::ignored);
  } catch (const lockstep::GiveUp&) {
    return false;
  }
  return true;
}

}  // namespace

TEST(Instructions, ComputeWhatAGpuComputed) {
  const std::string chosen = environment("WARPSTEP_INSTRUCTION_TABLE");
  std::ifstream file(chosen.empty() ? data_path("instructions.gpu.tsv").string() : chosen);
  EXPECT_EQ(disagreements(read_table(file)), "");
}

// With one thread in a block, each value is uniform and takes another way.
TEST(Instructions, ComputeTheSameInLockstep) {
  if (!simulator::has_avx2()) GTEST_SKIP() << "Lockstep needs AVX2.";
  const std::vector<Form> forms = all_forms();
  std::map<std::vector<std::string>, std::vector<Case>> inputs;
  std::size_t compared = 0;
  for (const Form& form : forms) {
    if (!inputs.contains(form.sources)) inputs[form.sources] = cases_for(form.sources);
    std::vector<Case> wanted;
    FormLaunch launch(form, wanted);
    for (const std::uint32_t threads : {std::uint32_t{form_block_size}, 1U}) {
      std::vector<Case> found = wanted = inputs[form.sources];
      launch.request.block = {threads};
      launch.use(found);
      if (!run_in_lockstep(launch)) continue;
      launch.use(wanted);
      run_launch(launch.kernel, launch.request);
      EXPECT_EQ(digest_of(found), digest_of(wanted)) << form.name() << " with " << threads << " threads";
      ++compared;
    }
  }
  EXPECT_GT(compared, forms.size() * 3 / 2);
}

TEST(Instructions, EachOpcodeHasARecordedFormOrIsTestedByPrograms) {
  std::set<std::string, std::less<>> tested = {
      "bar", "barrier", "bra",       "call",     "cvta",      "exit",           "fence", "isspacep", "ld",
      "ldu", "membar",  "nanosleep", "prefetch", "prefetchu", "griddepcontrol", "ret",   "st",       "trap"};
  tested.insert({"alloca", "cp", "elect", "ldmatrix", "mbarrier", "mma", "movmatrix", "stmatrix", "wmma"});
  tested.insert({"suld", "sust", "tex", "tld4"});
  for (const Form& form : all_forms()) tested.insert(form.instruction.substr(0, form.instruction.find('.')));
  for (const auto& [opcode, row] : simulator::opcode_table()) EXPECT_TRUE(tested.contains(opcode)) << opcode;
}

// These need a later GPU than the table's, so they are compared with two steps of the forms that it holds.
TEST(Instructions, AnExtremeOfThreeIsThatOfTwoTwice) {
  const std::vector<std::string> sources = {"f32", "f32", "f32"};
  for (const std::string opcode : {"min", "max", "min.NaN", "max.ftz.NaN"}) {
    for (const std::string magnitude : {"", ".abs"}) {
      std::vector<Case> at_once = cases_for(sources);
      std::vector<Case> in_steps = at_once;
      const std::string before = magnitude.empty() ? "" : "abs.f32 a, a; abs.f32 b, b; abs.f32 c, c;";
      const Form three{(std::ostringstream() << opcode << magnitude << ".f32 d, a, b, c").str(), "f32", sources};
      ASSERT_EQ(simulate(three, at_once), End::finished);
      simulate({opcode + ".f32 d, a, b", "f32", sources, before, opcode + ".f32 d, d, c;"}, in_steps);
      EXPECT_EQ(digest_of(at_once), digest_of(in_steps)) << three.instruction;
    }
  }
}

// These need an earlier one. Every other group of eight lanes runs them, and shuffles stay within a group.
TEST(Instructions, ACollectiveWithoutSyncIsAmongTheActiveLanes) {
  const std::vector<std::string> sources = {"alike32", "count", "pred"};
  const std::string before =
      ".reg .pred on; .reg .b32 active; mov.u32 x, %laneid; and.b32 x, x, 8; setp.eq.u32 on, x, 0; mov.b32 active, "
      "0x00FF00FF;";
  for (const std::string instruction : {"shfl.down.b32 d|p, a, b, 0x181F", "shfl.idx.b32 d, a, b, 0x181F",
                                        "vote.ballot.b32 d, !c", "vote.all.pred p, on", "vote.uni.pred p, c"}) {
    std::vector<Case> without = cases_for(sources);
    std::vector<Case> with = without;
    ASSERT_EQ(simulate({"@on " + instruction, "b32", sources, before}, without), End::finished);
    simulate({("@on " + instruction + ", active").insert(8, ".sync"), "b32", sources, before}, with);
    EXPECT_EQ(digest_of(without), digest_of(with)) << instruction;
  }
}

TEST(Instructions, AModifierThatIsNotImplementedIsRefused) {
  const auto end_of = [](const Form& form) {
    std::vector<Case> cases(case_count);
    return simulate(form, cases);
  };
  for (const char* instruction :
       {"add.f32.f16 d, a, b", "add.rn.f32x2 d, a, b", "add.sat.u32 d, a, b", "fma.rn.oob.f16x2 d, a, b, c",
        "fma.rn.f32.bf16 d, a, b, c", "cvt.rs.f16x2.f32 d, a, b, c", "cvt.rn.satfinite.e2m3x2.f32 d, a, b",
        "cvt.rn.bf16x2.ue8m0x2 d, a", "vadd4.u32.u32.u32 d.b0, a, b, c", "vadd2.u32.u32.u32 d, a.h01, b, c",
        "redux.sync.min.f32 d, a, -1", "match.any.b32 d, a"}) {
    EXPECT_EQ(end_of({instruction, "b32", {"b32", "b32", "b32"}}), End::unsupported) << instruction;
  }
  // The first form of each opcode that computes in registers, with a modifier that no version of PTX has.
  std::set<std::string> seen = {"atom", "red"};
  for (Form form : all_forms()) {
    if (!seen.insert(form.instruction.substr(0, form.instruction.find('.'))).second) continue;
    form.instruction.insert(form.instruction.find(' '), ".novel");
    EXPECT_EQ(end_of(form), End::unsupported) << form.instruction;
  }
}

}  // namespace warpstep::testing
