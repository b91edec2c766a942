// Lesson files, PTX and sources, with bytes changed, cut out and repeated.
#include "core/course/lesson_check.h"
#include "core/course/trial.h"
#include "core/ptx/parser.h"
#include "core/recording/support.h"
#include "core/simulator/kernel.h"
#include "core/syntax/lookalikes.h"
#include "core/text/encoding.h"
#include "support/properties.h"

namespace warpstep::testing {
namespace {

std::string damaged(std::string text) {
  constexpr std::array pieces = {"0",   "-1", "4294967296", "9223372036854775807", "1e99", "[", "]]", "{", "}", "\"",
                                 "'''", "\\", "\n",         "\xE2\x80\x9C",        "\xFF", "%", ".",  "=", ",", "true"};
  for (unsigned changes = 1 + pick(3); changes > 0 && !text.empty(); --changes) {
    std::size_t at = pick(text.size());
    switch (pick(5)) {
      case 0: text.erase(at, pick(40)); break;
      case 1: text.insert(at, text.substr(pick(text.size()), pick(80))); break;
      case 2: text[at] = text[pick(text.size())]; break;
      case 3: at = std::min(text.find_first_of("0123456789", at), text.size() - 1); [[fallthrough]];
      default: text.replace(at, 1, pieces[pick(pieces.size())]);
    }
  }
  return text;
}

}  // namespace

TEST(Fuzz, ALessonIsReadOrRefusedWithItsFile) {
  const std::vector<course::Lesson> lessons = course::load_lessons(installation().share("lessons"));
  const Scratch scratch;
  std::filesystem::copy(installation().share("lessons") / ".", scratch.path(),
                        std::filesystem::copy_options::recursive);
  int opened = 0;
  for_all(600, [&] {
    const std::filesystem::path model = pick_from(lessons).file;
    const std::filesystem::path folder = scratch.path() / model.parent_path().filename();
    std::filesystem::remove(folder / "lesson.toml");
    write_file(folder / "lesson.toml", damaged(read_file(model)));
    try {
      const course::Lesson lesson = course::load_lesson(folder);
      ++opened;
      course::check_parameters(lesson);
      if (lesson.exercise) course::make_trial(*lesson.exercise, read_file(lesson.exercise->starter), pick(60));
    } catch (const UserError& error) {
      EXPECT_THAT(error.what(), HasSubstr(folder.string()));
    }
  });
  EXPECT_GT(opened, 50);
}

TEST(Fuzz, PtxIsDecodedOrRefused) {
  std::string whole;
  for (const auto& step : recording::load(sample_recording()).steps) {
    if (!step->launches.empty() && step->launches[0]->capture) whole = step->launches[0]->capture->ptx->at(0);
  }
  const std::string code = whole.substr(0, whole.find(".section"));
  int decoded = 0;
  for_all(1000, [&] {
    try {
      const std::string text = damaged(pick(10) == 0 ? whole : code);
      const ptx::Module module = ptx::parse(text);
      for (const auto& [name, function] : module.functions) {
        if (function.is_kernel && function.has_body)
          decoded += simulator::decode_kernel(module, function, {}).entry().ops.empty() ? 0 : 1;
      }
    } catch (const std::runtime_error& error) {
      EXPECT_STRNE(error.what(), "");
    }
  });
  EXPECT_GT(decoded, 100);
}

TEST(Fuzz, AnyBytesAreDecodedOrRefused) {
  for_all(5000, [&] {
    std::string bytes = pick(3) == 0 ? "\xFF\xFE" : "";
    for (unsigned size = pick(24); size > 0; --size) bytes += static_cast<char>(1 + pick(255));
    try {
      const SourceFile file{.text = text::decode(bytes, "it")};
      const std::string repaired = text::as_utf8(file.text);
      EXPECT_EQ(text::as_utf8(repaired), repaired);
      for (const syntax::Lookalike& found : syntax::lookalikes_in_code(file.lines()))
        EXPECT_THAT(found.problem, HasSubstr("(U+"));
    } catch (const UserError& error) {
      EXPECT_THAT(error.what(), ::testing::StartsWith("it "));
    }
  });
}

}  // namespace warpstep::testing
