#include "decant/store/store.hpp"

#include <cmath>
#include <numeric>
#include <thread>

#include "support/stores.hpp"

namespace decant::test {
namespace {

using testing::ElementsAre;

std::vector<float> counting(Index count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), 0.0F);
  return values;
}

TEST(StoreOnRanks, GivesBackRowsLabelsAndSteps) {
  const std::vector<Step> steps{
      {"log-mel", Settings().set("floor", 1e-10).set("note", "Zürich")},
      {"project", {}, {{"a/b", {{2, 1}, {0.1, 0.2}}}, {"none", {{2, 0}}}}}};
  const std::string long_text(1000, 'x');
  const Store store(make_store(scratch_folder(), {3, 2, 2}, counting(12),
                               {{"city/town", {"東京", "", "Lyon"}},
                                {"note", {long_text, "", "y"}},
                                {"split", {"test", "train", "validation"}}},
                               steps));

  std::vector<float> values(12);
  store.gather(std::vector<Index>{2, 0, 1}, values);
  EXPECT_THAT(values, ElementsAre(8, 9, 10, 11, 0, 1, 2, 3, 4, 5, 6, 7));
  EXPECT_THAT(store.label_names(), ElementsAre("city/town", "note", "split"));
  EXPECT_THAT(store.label("city/town").values, ElementsAre("Lyon", "東京"));
  EXPECT_THAT(store.label("city/town").codes, ElementsAre(1, Label::unknown, 0));
  EXPECT_THAT(store.texts("note", {0, 2}), ElementsAre(long_text, ""));
  EXPECT_THAT(store.splits(), ElementsAre(Split::test, Split::train, Split::validation));
  EXPECT_EQ(store.steps(), steps);
  EXPECT_EQ(store.steps()[0].settings.number<double>("floor"), 1e-10);
}

// As in `project` on a float64 or compressed store.
TEST(Dataset, IsReadWhileAnotherThreadWrites) {
  constexpr Index rows = 20'000;
  const std::vector<float> values = counting(rows);
  const hdf5::File file = hdf5::File::create(scratch_folder() / "both.h5");
  file.write("source", values, {rows});
  const hdf5::Dataset source = file.dataset("source");
  const hdf5::Dataset target = file.allocate("target", {rows});

  std::vector<float> found(rows);
  std::thread reader([&] {
    for (Index row = 0; row < rows; ++row) source.read({row, row + 1}, std::span(&found[row], 1));
  });
  for (Index row = 0; row < rows; ++row) target.write({row, row + 1}, std::span(&values[row], 1));
  reader.join();
  EXPECT_EQ(found, values);
  EXPECT_EQ(target.read<float>(), values);
}

TEST(StoreOnRanks, NamesTheRowThatIsNotFinite) {
  std::vector<float> values = counting(40);
  values[33] = NAN;
  values[13] = -INFINITY;
  const Store store(make_store(scratch_folder(), {10, 4}, values, {}));
  EXPECT_THAT([&] { store.read({5, 10}, values); }, fails_with("row 8 of"));
  EXPECT_THAT([&] { store.read({0, 5}, values); }, fails_with("infinite"));
}

TEST(StoreOnRanks, RefusesLabelsThatDoNotFit) {
  const auto folder = scratch_folder();
  const auto uneven = make_store(folder / "uneven", {3, 1}, counting(3), {{"scene", {"a", "b"}}});
  EXPECT_THAT([&] { Store{uneven}; }, fails_with("3 rows of features, but 2 of the label scene"));
  const Store store(make_store(folder, {2, 1}, counting(2), {{"split", {"train", "dev"}}}));
  EXPECT_THAT([&] { store.splits(); }, fails_with("split 'dev'"));
  EXPECT_THAT([&] { store.label("scene"); }, fails_with("no label 'scene'; it has split"));
}

TEST(StoreOnRanks, IsNotFinishedWithRowsMissing) {
  const auto path = scratch_folder() / "store.h5";
  {
    Output output({world()}, {path}, {"store", {}, {}});
    Context context{world()};
    StoreWriter writer(context, output, {4, 2}, {}, std::vector<Column>());
    if (world().is_root()) writer.write({0, 3}, counting(6));
    EXPECT_THAT([&] { writer.finish(); }, fails_with("3 of the 4 rows"));
  }
  world().barrier();
  EXPECT_TRUE(std::filesystem::is_empty(path.parent_path()));
}

TEST(Store, NamesAFileThatIsCutForeignOrTooNew) {
  const auto path = make_store(scratch_folder(), {100, 100}, counting(10'000), {});
  std::filesystem::resize_file(path, 20'000);
  EXPECT_THAT([&] { Store{path}; }, fails_with("store.h5: the file is cut short"));
  write_text_file(path, "filename\tscene\n");
  EXPECT_THAT([&] { Store{path}; }, fails_with("not an HDF5 file"));
  create_file(path, {"basis"}).close();
  EXPECT_THAT([&] { Store{path}; }, fails_with("is a basis, not a store"));
  hdf5::File file = hdf5::File::create(path);
  file.set_attributes("/", {{"decant_format", "99"}});
  file.close();
  EXPECT_THAT([&] { Store{path}; }, fails_with("format version 99"));
}

}  // namespace
}  // namespace decant::test
