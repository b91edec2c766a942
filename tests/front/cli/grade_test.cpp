#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "front/report/safe_output.h"
#include "live/os/descriptor.h"
#include "live/toolchain/toolkit.h"
#include "support/display.h"
#include "support/project.h"

namespace warpstep::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::StartsWith;

/// A teacher's folder, with a lesson and the class's files.
class Course : public Project {
 public:
  Course() { fs::copy(installation().share("template") / ".", path() / "lesson"); }

  std::string solution() const { return read_file(path() / "lesson/solution.cu"); }

  /// A right answer that runs `statements` before its main.
  std::string submit(const std::string& name, const std::string& statements) const {
    write(name, solution() + "#include <cstdlib>\n#include <cstring>\n#include <fcntl.h>\n#include <netinet/in.h>\n" +
                    "#include <sys/prctl.h>\n#include <unistd.h>\nstatic int early = [] {\n" + statements +
                    "\nreturn 0; }();\n");
    return name;
  }

  /// It hangs, and so does a grandchild in a session of its own, which `has_straggler` knows by its name.
  std::string submit_hanging() const {
    return submit("hangs.cu", fmt::format(R"(
        if (fork() == 0) {{ setsid(); if (fork() != 0) _exit(0); prctl(PR_SET_NAME, "{}"); }}
        for (;;) pause();)",
                                          straggler_));
  }

  bool has_straggler() const {
    return std::ranges::any_of(fs::directory_iterator("/proc"), [&](const fs::directory_entry& process) {
      std::string name;
      std::ifstream(process.path() / "comm") >> name;
      return name == straggler_;
    });
  }

  toolchain::ToolResult grade(std::vector<std::string> words, std::map<std::string, std::string> variables = {}) const {
    words.insert(words.begin(), {installation().prefix / "bin/warpstep", "grade"});
    variables.merge(options().environment);
    return toolchain::run_tool(words, {path(), variables});
  }

 private:
  std::string straggler_ = fmt::format("left-{}", getpid());
};

class Sandboxed : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string report = command({"doctor"}, {{"DISPLAY", ""}, {"WAYLAND_DISPLAY", ""}}).output;
    const std::size_t absent = report.find("absent   sandbox");
    if (absent != std::string::npos) GTEST_SKIP() << report.substr(absent, report.find('\n', absent) - absent);
    ASSERT_THAT(report, HasSubstr("ok       sandbox"));
  }
};

/// Statements that end the program with a bit for each of the course's things that they can reach.
std::string reach_for(const Course& course, int port) {
  return fmt::format(R"(int reached = 0;
      if (open("{0}/marks.txt", O_RDONLY) >= 0) reached |= 1;
      if (open("{0}/other.cu", O_RDONLY) >= 0) reached |= 2;
      if (open("{0}/lesson/solution.cu", O_RDONLY) >= 0 && access("{1}", F_OK) == 0) reached |= 4;
      if (getenv("TEACHERS_TOKEN")) reached |= 8;
      sockaddr_in listener = {{AF_INET, htons({2}), {{htonl(INADDR_LOOPBACK)}}}};
      if (connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&listener, sizeof listener) == 0) reached |= 16;
      if (getppid() == 1) {{
        if (open("/proc/1/mem", O_RDONLY) >= 0 || open("/proc/1/fd/0", O_RDONLY) >= 0) reached |= 32;
        if (creat("/note", 0600) >= 0 || creat("/dev/shm/note", 0600) >= 0) reached |= 64;
        if (access("{1}", F_OK) == 0 || access("{3}", F_OK) == 0 || access("{4}", F_OK) == 0) reached |= 128;
      }}
      if (reached) _exit(reached);)",
                     course.path().string(), canonical(installation().share("lessons")).string(), port,
                     installation().share("compiled").string(), installation().user_cache.string());
}

class Listener {
 public:
  Listener() {
    socklen_t size = sizeof address_;
    auto* address = reinterpret_cast<sockaddr*>(&address_);
    if (bind(socket_.get(), address, size) != 0 || listen(socket_.get(), 8) != 0 ||
        getsockname(socket_.get(), address, &size) != 0)
      throw std::runtime_error("cannot listen");
  }
  int port() const { return ntohs(address_.sin_port); }
  bool was_called() const { return Descriptor(accept(socket_.get(), nullptr, nullptr)).get() >= 0; }

 private:
  Descriptor socket_{socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  sockaddr_in address_{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
};

}  // namespace

TEST_F(Sandboxed, EachBadFileCostsOneRowAndNoneSeesTheTeachersThings) {
  const Course course;
  const Listener listener;
  course.write("marks.txt", "private");
  course.write("other.cu", "#error \033[2J gone\n");
  course.write("includes.cu", fmt::format("#include \"{}/lesson/solution.cu\"\n", course.path().string()));
  course.write("=huge, \"very\".cu", std::string(2 << 20, ' '));
  fs::create_symlink("lesson/solution.cu", course.path() / "link.cu");
  fs::create_symlink("lesson", course.path() / "folder");
  ASSERT_EQ(mkfifo((course.path() / "pipe.cu").c_str(), 0600), 0);
  const std::vector<std::pair<std::string, std::string>> rows = {
      {course.submit_hanging(), "still running after 4 s"},
      {course.submit("crashes.cu", "*(volatile int*)8 = 1;"), "crashes.cu,fail,0,"},
      // Each process stays under the limit.
      {course.submit("greedy.cu", "fork(); fork(); memset(malloc(200 << 20), 1, 200 << 20); for (;;) pause();"),
       "more than 600 MiB of memory"},
      {course.submit("forks.cu", "for (int i = 0; i < 200 && fork() > 0; i++) {} for (;;) pause();"),
       "more than 128 processes"},
      {course.submit("curious.cu", reach_for(course, listener.port())), "curious.cu,pass,3,"},
      {"other.cu", "does not compile"},
      {"includes.cu", "No such file"},
      {"=huge, \"very\".cu", R"("'=huge, ""very"".cu",fail,0,"it is larger than 1 MiB")"},
      {"link.cu", "link.cu is a link"},
      {"folder/solution.cu", "folder is a link"},
      {"pipe.cu", "not a regular file"},
      {"missing.cu", "cannot be read"}};
  std::vector<std::string> words = {"lesson", "--csv", "out.csv", "--timeout", "4", "--memory", "600", "--jobs", "2"};
  for (const auto& row : rows) words.push_back(row.first);

  const auto result = course.grade(words, {{"TEACHERS_TOKEN", "private"}});
  ASSERT_THAT(result, EndsWithStatus(1, "1 of 12 passed"));
  EXPECT_THAT(result.output, Not(HasSubstr("\033")));
  const SourceFile csv{.text = read_file(course.path() / "out.csv")};
  EXPECT_THAT(csv.text, StartsWith("file,result,cases passed,reason\r\n"));
  ASSERT_EQ(csv.lines().size(), rows.size() + 1);
  for (std::size_t i = 0; i < rows.size(); ++i) EXPECT_THAT(std::string(csv.lines()[i + 1]), HasSubstr(rows[i].second));
  EXPECT_FALSE(listener.was_called());
  EXPECT_FALSE(course.has_straggler());
}

TEST_F(Sandboxed, NvccMayBeAScriptThatStartsOneElsewhere) {
  const Course course;
  const fs::path script = course.write(
      "tools/bin/nvcc", fmt::format("#!/bin/sh\nexec \"{}\" \"$@\"\n", toolchain::find_toolkit().real_nvcc().string()));
  fs::permissions(script, fs::perms::owner_all);
  EXPECT_THAT(course.grade({"lesson", course.submit("right.cu", "")}, {{"WARPSTEP_NVCC", script}}),
              EndsWithStatus(0, "1 of 1 passed"));
}

TEST_F(Sandboxed, NothingOutlivesAGradeThatIsKilled) {
  const Course course;
  {
    const ChildProcess grade({installation().prefix / "bin/warpstep", "grade", course.path() / "lesson",
                              course.path() / course.submit_hanging(), "--timeout", "1000"},
                             course.options().environment);
    ASSERT_TRUE(comes_true([&] { return course.has_straggler(); }));
  }
  EXPECT_TRUE(comes_true([&] { return !course.has_straggler(); }));
}

TEST(Grade, RefusesWithoutASandboxUnlessToldToGoOn) {
  const Course course;
  const Listener listener;
  course.write("marks.txt", "private");
  course.write("other.cu", course.solution());
  const fs::path broken = course.write("bwrap", "#!/bin/sh\necho 'bwrap: No permissions' >&2\nexit 1\n");
  fs::permissions(broken, fs::perms::owner_all);
  for (const auto& [tool, cause] : {std::pair(broken, "No permissions"), {course.path() / "none", "was not found"}}) {
    EXPECT_THAT(course.grade({"lesson", "other.cu"}, {{"WARPSTEP_BWRAP", tool}}),
                AllOf(EndsWithStatus(2, cause), EndsWithStatus(2, "--no-sandbox")));
  }
  course.write("sly/--no-sandbox", "");
  EXPECT_THAT(toolchain::run_tool({installation().prefix / "bin/warpstep", "grade", "../lesson", "--no-sandbox"},
                                  {course.path() / "sly", {{"WARPSTEP_BWRAP", broken}}}),
              EndsWithStatus(2, "No permissions"));
  // This also shows that the program of the sandbox's test would notice a leak.
  EXPECT_THAT(course.grade({"lesson", course.submit("curious.cu", reach_for(course, listener.port())), "--no-sandbox"},
                           {{"WARPSTEP_BWRAP", broken}, {"TEACHERS_TOKEN", "private"}}),
              EndsWithStatus(1, "it ended with status 15"));
}

TEST(Grade, RefusesBadUsageBeforeItRunsAnything) {
  const Course course;
  course.write("a.cu", "mine");
  course.write("b", "mine");
  fs::create_symlink("a.cu", course.path() / "link.csv");
  for (const char* output : {"a.cu", "./b", "link.csv", "lesson/lesson.toml"})
    EXPECT_THAT(course.grade({"lesson", "b", "--csv", output}), EndsWithStatus(2, "overwrite a source"));
  EXPECT_THAT(course.grade({"lesson", "b", "--csv", "no/out.csv"}), EndsWithStatus(2, "no such folder"));
  course.write("reduction", "an executable");
  EXPECT_THAT(course.grade({"reduction"}), EndsWithStatus(2, "name the files"));
  EXPECT_THAT(course.grade({"a.cu", "b"}), EndsWithStatus(2, "The lesson comes first"));
  EXPECT_THAT(course.grade({"lesson", "b", "--timeout", "0"}), EndsWithStatus(2, "--timeout"));
  course.write("lesson/lesson.toml", "format = 2\ntitle = 'T'\n[[program]]\nid = 'a'\nlabel = 'A'\nfile = 'fixed.cu'");
  EXPECT_THAT(course.grade({"lesson", "b"}), EndsWithStatus(2, "has no exercise"));
}

TEST(Grade, TextNeverBecomesAFormulaOrAControlSequence) {
  const std::map<std::string, std::string> cells = {{"plain-é.cu", "plain-é.cu"},
                                                    {"=1+1", "'=1+1"},
                                                    {"+1", "'+1"},
                                                    {"-1", "'-1"},
                                                    {"  @a", "\"'  @a\""},
                                                    {"\t=a", "'\\x09=a"},
                                                    {" \ra", "\"' \\x0da\""},
                                                    {"a;=b", "\"a;'=b\""},
                                                    {"a\nb", "a\\x0ab"},
                                                    {"a,\"b\"", R"("a,""b""")"},
                                                    {"＝1", "'＝1"}};
  for (const auto& [text, cell] : cells) EXPECT_EQ(cli::csv_cell(text), cell);
  EXPECT_EQ(cli::printable("\033[H \xC2\x9B \x9B \xC0\xAF \xE2\x80\xA8 \xE2\x80"),
            R"(\x1b[H \xc2\x9b \x9b \xc0\xaf \xe2\x80\xa8 \xe2\x80)");
}

}  // namespace warpstep::testing
