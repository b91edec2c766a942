// Writing files whole, and locking them.
#include "core/base/files.h"
#include "support/basics.h"
#include "support/full_disk.h"

namespace warpstep::testing {

namespace {

namespace fs = std::filesystem;
using State = FileLock::State;

auto entries_in(const Scratch& folder) { return std::distance(fs::directory_iterator(folder.path()), {}); }

}  // namespace

TEST(Files, APendingFileAppearsWholeOrNotAtAll) {
  const Scratch folder;
  const fs::path target = folder.write("a.csv", "old");
  PendingFile(target, IfExists::replace).write("dropped");
  EXPECT_EQ(entries_in(folder), 1);

  PendingFile file(target, IfExists::replace);
  file.write("1,");
  std::fputs("2", file.stream());
  EXPECT_EQ(read_file(target), "old");
  EXPECT_EQ(file.commit(), 3);
  EXPECT_EQ(read_file(target), "1,2");
}

TEST(Files, ATargetIsRefusedEvenIfItAppearsLate) {
  const Scratch folder;
  {
    PendingFile file(folder.path() / "a", IfExists::refuse);
    folder.write("a", "theirs");
    EXPECT_THROW(file.commit(), FileExists);
  }
  EXPECT_THROW(PendingFile(folder.path() / "a", IfExists::refuse), FileExists);
  EXPECT_EQ(read_file(folder.path() / "a"), "theirs");
  PendingFile(folder.path() / "b", IfExists::refuse).commit();
  EXPECT_EQ(entries_in(folder), 2);
}

TEST(Files, ReplacingKeepsALinkAndThePermissionsAndSurvivesAFullDisk) {
  const Scratch folder;
  const fs::path target = folder.write("a", "old");
  fs::permissions(target, fs::perms::owner_all);
  fs::create_symlink("a", folder.path() / "link");
  replace_file(folder.path() / "link", "new");
  EXPECT_EQ(fs::status(target).permissions(), fs::perms::owner_all);
  {
    const FullDisk full;
    EXPECT_THROW(replace_file(target, "more than there is room for"), UserError);
  }
  EXPECT_EQ(read_file(target), "new");
  EXPECT_EQ(entries_in(folder), 2);
}

TEST(Files, ALockHoldsOffOthersWhileItLives) {
  const Scratch folder;
  FileLock lock = FileLock::on_folder(folder.path());
  EXPECT_EQ(lock.state(), State::held);
  EXPECT_EQ(FileLock::on_folder(folder.path(), std::chrono::milliseconds(10)).state(), State::busy);
  lock = FileLock::on_file(folder.path() / "lock", {});
  EXPECT_EQ(FileLock::on_file(folder.path() / "lock", {}).state(), State::busy);
  EXPECT_EQ(FileLock::on_folder(folder.path()).state(), State::held);
  EXPECT_EQ(FileLock::on_folder(folder.path() / "missing").state(), State::unopened);
  EXPECT_THROW(FileLock::on_file(folder.path() / "missing/lock", {}), UserError);
}

}  // namespace warpstep::testing
