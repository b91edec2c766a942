#include "live/toolchain/compiler.h"

#include "live/toolchain/messages.h"
#include "support/programs.h"

namespace warpstep::testing {

TEST(Compiler, ReusesAnUnchangedFileButNotAChangedHeader) {
  const Scratch scratch;
  scratch.write("common/value.h", "inline int value() {\n  return 3;\n}\n");
  const auto source = scratch.write("it's $(a) dir/-my \"file\", é.CU",
                                    "#include \"../common/value.h\"\nint main() { return value(); }\n");
  const Program first = compiled(source);
  const auto built_at = last_write_time(first.executable);
  EXPECT_EQ(last_write_time(compiled(source).executable), built_at);
  const auto record = run(source);
  EXPECT_EQ(record.steps.back()->exit_code, 3);
  EXPECT_EQ(first.sources.name_of(last_step_on(record, 3).location), "../common/value.h");

  scratch.write("common/value.h", "inline int value() {\n  return 4;\n}\n");
  EXPECT_EQ(run(source).steps.back()->exit_code, 4);
}

TEST(Compiler, ReadsEachToolsMessages) {
  const Sources sources{"/work", {{"a.cu", "a.cu"}}};
  const auto messages = toolchain::parse_messages(
      "a.cu(3): error: identifier \"x\" is undefined\n    x = 1;\n"
      "a.cu(5): warning #177-D: variable \"y\" was never used\n"
      "a.cu(5): warning #177-D: variable \"y\" was never used\n"
      "a.cu:1:10: fatal error: b.h: No such file or directory\n"
      "/usr/bin/ld: /work/a.cu:9:(.text+0x8): undefined reference to `f()'\n"
      "ptxas error   : Entry function uses too much shared data\n"
      "collect2: error: ld returned 1 exit status\n",
      sources);
  std::vector<std::string> found;
  found.reserve(messages.size());
  for (const CompilerMessage& message : messages) {
    found.push_back(std::to_string(message.location.line) + " " + std::string(name_of(message.severity)) + " " +
                    message.text);
  }
  EXPECT_THAT(found, ElementsAre("3 error identifier \"x\" is undefined", "5 warning variable \"y\" was never used",
                                 "1 error b.h: No such file or directory", "9 error undefined reference to `f()'",
                                 "0 error Entry function uses too much shared data"));
}

}  // namespace warpstep::testing
