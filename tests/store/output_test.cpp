#include "decant/store/output.hpp"

#include "support/support.hpp"

namespace decant::test {
namespace {

namespace fs = std::filesystem;

/// Whether the output had to be made.
bool make_output(const Destination& destination, int k, const std::vector<fs::path>& inputs) {
  Output output({world()}, destination, {"basis", Settings().set("k", k), inputs});
  if (output.is_up_to_date()) return false;
  world().on_root([&] { output.create({}).close(); });
  output.commit();
  return true;
}

TEST(OutputOnRanks, IsMadeAgainOnlyWhenItsRecipeChangesAndThatIsAllowed) {
  const fs::path input = scratch_folder() / "input";
  const fs::path out = input.parent_path() / "new" / "out.h5";
  world().on_root([&] { write_text_file(input, "one"); });
  EXPECT_TRUE(make_output({out}, 1, {input}));
  EXPECT_FALSE(make_output({out}, 1, {input}));
  EXPECT_FALSE(make_output({out, Overwrite::if_outdated}, 1, {input}));
  EXPECT_TRUE(make_output({out, Overwrite::always}, 1, {input}));
  EXPECT_THAT([&] { make_output({out}, 2, {input}); }, fails_with("--force"));

  world().on_root([&] { write_text_file(input, "other"); });
  EXPECT_THAT([&] { make_output({out}, 1, {input}); }, fails_with("--force"));
  EXPECT_TRUE(make_output({out, Overwrite::if_outdated}, 1, {input}));
  EXPECT_THAT(
      [&] {
        make_output({input, Overwrite::always}, 1, {input});
      },
      fails_with("is an input"));
}

TEST(Output, HasOneWriterAtATimeAndIsNotBlockedByADeadOne) {
  const fs::path path = scratch_folder() / "table.tsv";
  write_text_file(PendingFile::partial_of(path), "left by a killed job");
  PendingFile first(path);
  EXPECT_THAT([&] { PendingFile{path}; }, fails_with("another job is writing"));
  first.append("new");
  EXPECT_FALSE(fs::exists(path));
  first.commit();
  EXPECT_EQ(fs::file_size(path), 3);
}

TEST(Output, FolderKeepsOldResultsUntilNewOnesAreWholeAndLeavesOtherFiles) {
  const fs::path path = scratch_folder();
  const auto fill = [&](const fs::path& name, bool commits) {
    OutputFolder folder({}, {path, Overwrite::always}, {"model", {}, {}});
    write_text_file(folder.staging() / name, "text");
    folder.model().create({}).close();
    if (commits) folder.commit();
  };
  const auto contents = [&] {
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(path)) names.push_back(entry.path().filename());
    return names;
  };
  write_text_file(path / "notes.txt", "mine");
  fill("others/old/predictions.tsv", true);
  fill("results.tsv", false);
  EXPECT_THAT(contents(), testing::UnorderedElementsAre("model.h5", "notes.txt", "others"));
  fill("results.tsv", true);
  EXPECT_THAT(contents(), testing::UnorderedElementsAre("model.h5", "notes.txt", "results.tsv"));

  fs::remove(path / "model.h5");
  EXPECT_THAT(
      [&] {
        OutputFolder({}, {path}, {"model", {}, {}});
      },
      fails_with("results.tsv exists"));
}

}  // namespace
}  // namespace decant::test
