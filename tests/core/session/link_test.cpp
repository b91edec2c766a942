// Links to a place in a course, and the runs that a site needs for them.
#include "support/scripted_backend.h"

namespace warpstep::testing {

class FollowingLinks : public Navigating {
 protected:
  session::Link follow(const session::Link& link) {
    follow_link(link, *navigator);
    settle();
    return link_to(*navigator);
  }

  const course::Lesson lesson = course::load_lesson(installation().share("template"));
  session::Navigator& window = start({.lessons = {lesson}});
};

TEST_F(FollowingLinks, LeadsToThePlaceThatGivesTheSameLink) {
  const std::vector<session::Link> links = {
      {{"lesson", lesson.id}, {"program", "fixed"}, {"step", "3"}},
      {{"lesson", lesson.id}, {"program", "broken"}, {"step", "2"}, {"set.n", "45"}},
      {{"lesson", lesson.id}, {"program", "broken"}},
      {{"lesson", lesson.id}, {"program", "fixed"}, {"screen", "diff"}},
      {{"lesson", lesson.id}, {"screen", "exercise"}},
      {{"screen", "errors"}},
      {}};
  for (const session::Link& link : links) EXPECT_EQ(follow(link), link);
  const session::Link inside = follow({{"lesson", lesson.id}, {"step", "end"}, {"launch", "1"}, {"view", "races"}});
  EXPECT_EQ(inside.at("view"), "races");
  EXPECT_EQ(follow(inside), inside);
  EXPECT_THAT(window.notices, IsEmpty());
}

TEST_F(FollowingLinks, PassesOverWhatMakesNoSenseAndNamesWhatIsMissing) {
  const session::Link plain = {{"lesson", lesson.id}, {"program", "broken"}};
  EXPECT_EQ(follow({{"lesson", lesson.id}, {"step", "-1"}, {"set.n", "13"}, {"launch", "x"}, {"screen", "?"}}), plain);
  EXPECT_EQ(follow({{"lesson", "../other"}}), plain);
  EXPECT_EQ(follow({{"lesson", lesson.id}, {"program", "gone"}}), plain);
  EXPECT_THAT(window.notices, ElementsAre(HasSubstr("not in this course"), HasSubstr("gone")));
}

TEST_F(FollowingLinks, EveryRunThatCanBeOpenedIsOneThatASiteRecords) {
  std::set<std::string> recorded;
  for (const course::LessonRun& run : course::runs_of(lesson)) recorded.insert(course::name_of(lesson, run));
  EXPECT_EQ(recorded.size(), 7);
  follow({{"lesson", lesson.id}, {"screen", "exercise"}});
  for (const char* program : {"broken", "fixed"}) {
    for (const char* n : {"12", "20", "45"}) follow({{"lesson", lesson.id}, {"program", program}, {"set.n", n}});
  }
  std::set<std::string> opened;
  for (const session::RunRequest& request : backend.opened) opened.insert(request.lesson_run);
  EXPECT_EQ(opened, recorded);
}

}  // namespace warpstep::testing
