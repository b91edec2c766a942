#include <fmt/format.h>

#include <cmath>
#include <random>
#include <thread>

#include "core/cells/counterpart.h"
#include "core/cells/export.h"
#include "core/cells/shape.h"
#include "front/gl/cell_renderer.h"
#include "front/window/context.h"
#include "support/display.h"

namespace warpstep::testing {
namespace {

using gl::Transfer;

std::vector<std::uint32_t> read_back(const gl::Texture& texture, GLenum format, GLenum type) {
  std::vector<std::uint32_t> texels(static_cast<std::size_t>(texture.width()) * texture.height());
  glBindTexture(GL_TEXTURE_2D, texture.name());
  glGetTexImage(GL_TEXTURE_2D, 0, format, type, texels.data());
  return texels;
}

template <class T>
Contents contents_of(const std::vector<T>& values) {
  return Contents::from({reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof(T)});
}

template <class T>
CellGrid row_of(TypeKind kind, std::uint64_t count) {
  return {.kind = kind, .size = sizeof(T), .end = count * sizeof(T), .columns = {count, sizeof(T)}};
}

}  // namespace

gl::Difference compare_all(gl::CellRenderer& renderer, const gl::CellSource& source) {
  return renderer.compare(source, {0, source.recorded().count()});
}

class Textures : public ::testing::Test {
 protected:
  /// Runs a kernel, and compares each texel with what its thread wrote.
  static void expect_every_texel(local::DeviceRequest device, Transfer transfer) {
    constexpr std::uint32_t count = 1000 * 1003;
    const auto record = run(data_path("programs/big_matrix.cu"), {device});
    const Step& step = last_step_on(record, 11);
    const auto contents = follow(step, Value::of(region_named(step, "cells"))).target->contents;
    if (device == local::DeviceRequest::gpu) {
      EXPECT_EQ(contents->host_size(), Contents::page_size) << "the buffer must not have come through the host";
    }
    gl::BufferTexture texture;
    texture.load(contents, transfer);
    EXPECT_EQ(texture.transfer(), transfer);
    const auto texels = read_back(texture.bytes(), GL_RED_INTEGER, GL_UNSIGNED_INT);
    for (std::uint32_t i = 0; i < count; ++i) ASSERT_EQ(texels.at(i), i * 2654435761U) << "texel " << i;
    EXPECT_EQ(texture.read_bits(4 * (count - 1), 4), (count - 1) * 2654435761U);
  }

  template <class T>
  std::pair<float, float> range_of(TypeKind kind, const std::vector<T>& values) {
    gl::BufferTexture texture;
    texture.load(std::make_shared<const Contents>(contents_of(values)), Transfer::upload);
    const gl::Summary summary = renderer.summarise({texture, row_of<T>(kind, values.size())});
    return {summary.least, summary.greatest};
  }

  /// "differing at cell: difference"
  template <class T>
  std::string difference_of(TypeKind kind, const std::vector<T>& ours, const std::vector<T>& theirs) {
    gl::BufferTexture texture;
    gl::BufferTexture base;
    texture.load(std::make_shared<const Contents>(contents_of(ours)), Transfer::upload);
    base.load(std::make_shared<const Contents>(contents_of(theirs)), Transfer::upload);
    const CellGrid grid = row_of<T>(kind, ours.size());
    const gl::Difference found = compare_all(renderer, {texture, grid, &base});
    if (!found.largest) return std::to_string(found.differing);
    return fmt::format("{} at {}: {}", found.differing, *found.largest / sizeof(T),
                       format_difference(grid, *texture.read_bits(*found.largest, sizeof(T)),
                                         *base.read_bits(*found.largest, sizeof(T)), 3));
  }

  /// One cell of a buffer changes far beyond the page that the host holds of a GPU's snapshot.
  void expect_difference_and_export(local::DeviceRequest device, Transfer transfer) {
    const Scratch scratch;
    const auto record = run(scratch.write("poke.cu", R"(
__global__ void fill(long long* cells) { cells[blockIdx.x * 250 + threadIdx.x] = (1LL << 60) + threadIdx.x; }
__global__ void poke(long long* cells) { cells[24999] -= 3; }
int main() {
  long long* cells;
  cudaMalloc(&cells, 25000 * sizeof *cells);
  fill<<<100, 250>>>(cells);
  poke<<<1, 1>>>(cells);
  cudaDeviceSynchronize();
  cudaFree(cells);
})"),
                            {device});
    const Step& step = last_step_on(record, 9);
    const Region& buffer = *follow(step, Value::of(region_named(step, "cells"))).target;
    const std::size_t cursor =
        std::ranges::find(record.steps, &step, &std::shared_ptr<const Step>::get) - record.steps.begin();
    gl::BufferTexture texture;
    gl::BufferTexture base;
    texture.load(buffer.contents, transfer);
    base.load(before_last_change(record.steps, cursor, buffer.id).region->contents, transfer);
    EXPECT_EQ(base.transfer(), transfer);
    const CellGrid grid = arrange(buffer, {.columns = 250}).volume;
    const gl::Difference found = compare_all(renderer, {texture, grid, &base});
    EXPECT_EQ(found.differing, 1);
    EXPECT_EQ(found.largest, 8 * 24999);

    const auto file = scratch.path() / "cells.csv";
    std::thread([&] {
      export_cells({buffer.contents, grid, grid, false, nullptr, FileFormat::csv}, file, true);
    }).join();
    EXPECT_TRUE(read_file(file).ends_with(fmt::format(",{},{}\n", (1LL << 60) + 248, (1LL << 60) + 246)));
  }

  Display display;
  ui::Context context{64, 64};
  gl::CellRenderer renderer{installation().share("shaders")};
};

TEST_F(Textures, EveryTexelArrivesByUpload) { expect_every_texel(local::DeviceRequest::simulator, Transfer::upload); }

TEST_F(Textures, EveryTexelArrivesByUploadFromAGpu) {
  skip_without_gpu();
  if (!IsSkipped()) expect_every_texel(local::DeviceRequest::gpu, Transfer::upload);
}

TEST_F(Textures, EveryTexelArrivesByInteropFromAGpu) {
  if (!gpu::interop_available())
    GTEST_SKIP() << "This test needs WARPSTEP_TEST_DISPLAY to be a display that an NVIDIA GPU draws.";
  expect_every_texel(local::DeviceRequest::gpu, Transfer::interop);
}

TEST_F(Textures, TheShadersReadEachElementType) {
  using Range = std::pair<float, float>;
  EXPECT_EQ(range_of<std::int8_t>(TypeKind::signed_integer, {3, -100, 7, 1, 90}), Range(-100, 90));
  EXPECT_EQ(range_of<std::uint16_t>(TypeKind::unsigned_integer, {9, 65535, 4}), Range(4, 65535));
  EXPECT_EQ(range_of<std::int64_t>(TypeKind::signed_integer, {-5, 1LL << 40, 0}), Range(-5, 0x1p40F));
  EXPECT_EQ(range_of<double>(TypeKind::floating, {-2.5, NAN, 1e300, 0.125}), Range(-2.5, 0.125));
  std::vector<float> large(70001, 1);
  large.back() = 8;
  EXPECT_EQ(range_of(TypeKind::floating, large), Range(1, 8));
}

TEST_F(Textures, TheShadersReadAndCompareNarrowFloats) {
  const auto load = [](gl::BufferTexture& texture, const std::vector<std::uint16_t>& bits) {
    texture.load(std::make_shared<const Contents>(contents_of(bits)), Transfer::upload);
  };
  const auto row = [](NarrowFloat format) { return CellGrid::list(narrow_type(format), 4, 2); };
  gl::BufferTexture texture;
  gl::BufferTexture base;
  // As halves: the least subnormal, 65504, NaN and 1.5.
  load(texture, {0x0001, 0x7BFF, 0x7E00, 0x3E00});
  gl::Summary summary = renderer.summarise({texture, row(NarrowFloat::half)});
  EXPECT_EQ(std::pair(summary.least, summary.greatest), std::pair(0x1p-24F, 65504.0F));
  load(base, {0x0001, 0x7BFF, 0x7E01, 0xBE00});
  const gl::Difference found = compare_all(renderer, {texture, row(NarrowFloat::half), &base});
  EXPECT_EQ(found.differing, 1);
  EXPECT_EQ(found.largest, 6);

  load(base, {0xC020, 0x3F80, 0x7F80, 0x4040});
  summary = renderer.summarise({base, row(NarrowFloat::bfloat16)});
  EXPECT_EQ(std::pair(summary.least, summary.greatest), std::pair(-2.5F, 3.0F));
}

TEST_F(Textures, CellsAreColouredAndNanAndUnwrittenOnesMarked) {
  Contents contents = contents_of<float>({0, 5, 10, NAN, 7});
  contents.mask = WrittenMask::from(20, [](std::uint64_t offset) { return offset < 16; });
  gl::BufferTexture texture;
  texture.load(std::make_shared<const Contents>(contents), Transfer::upload);
  const CellGrid grid{.kind = TypeKind::floating, .size = 4, .end = 20, .columns = {3, 4}, .rows = {2, 12}};
  const gl::Summary summary = renderer.summarise({texture, grid});
  EXPECT_EQ(summary.nans, 1);
  EXPECT_EQ(summary.unwritten, 1);

  gl::Texture picture;
  const Rgb green = {0, 1, 0};
  renderer.draw({texture, grid},
                {.port = {.width = 3, .height = 2, .columns = 3},
                 .least = 0,
                 .greatest = 10,
                 .stops = {{{0, 0, 0}, {}, {1, 0, 0}, {}, {1, 1, 1}}},
                 .blank = green,
                 .hatch = green},
                picture);
  EXPECT_THAT(read_back(picture, GL_RGBA, GL_UNSIGNED_BYTE),
              ElementsAre(0xFF000000, 0xFF0000FF, 0xFFFFFFFF, 0xFFCC00FF, 0xFF00FF00, 0));
}

TEST_F(Textures, AFilledBufferDoesNotLookLikeAClearedOne) {
  const auto colours_of = [&](float value) {
    gl::BufferTexture texture;
    texture.load(std::make_shared<const Contents>(contents_of<float>({value, value})), Transfer::upload);
    gl::Texture picture;
    renderer.draw({texture, row_of<float>(TypeKind::floating, 2)},
                  {.port = {.width = 2, .height = 1, .columns = 2},
                   .least = value,
                   .greatest = value,
                   .stops = {{{0, 0, 0}, {}, {1, 0, 0}, {}, {1, 1, 1}}}},
                  picture);
    return read_back(picture, GL_RGBA, GL_UNSIGNED_BYTE);
  };
  EXPECT_THAT(colours_of(0), ElementsAre(0xFF000000, 0xFF000000));
  EXPECT_THAT(colours_of(-9), ElementsAre(0xFF0000FF, 0xFF0000FF));
  EXPECT_EQ(value_along(0, 0, 0), 0);
  EXPECT_EQ(value_along(-9, -9, -9), 0.5F);
}

TEST_F(Textures, DifferencesAreExactForEachType) {
  constexpr std::int64_t big = 1LL << 62;
  const auto floating = TypeKind::floating;
  EXPECT_EQ(difference_of<std::int64_t>(TypeKind::signed_integer, {big, big + 1, -big}, {big, big, -big + 2}),
            "2 at 2: -2");
  EXPECT_EQ(difference_of<std::int64_t>(TypeKind::signed_integer, {INT64_MAX - 1, INT64_MAX}, {INT64_MIN, INT64_MIN}),
            "2 at 1: +18446744073709551615");
  EXPECT_EQ(difference_of<std::uint64_t>(TypeKind::unsigned_integer, {0, 5}, {UINT64_MAX, 4}),
            "2 at 0: -18446744073709551615");
  EXPECT_EQ(difference_of<std::int8_t>(TypeKind::signed_integer, {1, 2, -128, 4, 5}, {1, 2, 127, 4, 6}),
            "2 at 2: -255");
  EXPECT_EQ(difference_of<double>(floating, {1, std::nextafter(1, 2)}, {1, 1}), "1 at 1: +2.22e-16");
  EXPECT_EQ(difference_of<double>(floating, {5e-324, 3e-300}, {0, 1e-300}), "2 at 1: +2e-300");
  EXPECT_EQ(difference_of<double>(floating, {1e300, -1.5e308}, {1, 1.5e308}), "2 at 1: -3e+308");
  EXPECT_EQ(difference_of<float>(floating, {NAN, 0.0F, INFINITY}, {-NAN, -0.0F, INFINITY}), "0");
  EXPECT_EQ(difference_of<float>(floating, {NAN, INFINITY, 1e-45F}, {1, -INFINITY, 0}), "3 at 2: +1.4e-45");

  std::mt19937_64 random(1);
  std::vector<double> ours(20000);
  std::vector<double> theirs(ours.size());
  std::size_t largest = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    ours[i] = std::uniform_real_distribution(-1e6, 1e6)(random);
    theirs[i] = i % 2 == 0 ? ours[i] : ours[i] * (1 + std::uniform_real_distribution(1e-14, 1e-11)(random));
    if (std::abs(ours[i] - theirs[i]) > std::abs(ours[largest] - theirs[largest])) largest = i;
  }
  EXPECT_EQ(difference_of(floating, ours, theirs),
            fmt::format("10000 at {}: {:+.3g}", largest, ours[largest] - theirs[largest]));
}

TEST_F(Textures, OneDifferenceOrSpikeAmongManyCellsIsNotLost) {
  std::vector<float> values(256 * 256, 1);
  gl::BufferTexture base;
  base.load(std::make_shared<const Contents>(contents_of(values)), Transfer::upload);
  values[255 * 256 + 1] = -7;
  gl::BufferTexture texture;
  texture.load(std::make_shared<const Contents>(contents_of(values)), Transfer::upload);
  const CellGrid grid{
      .kind = TypeKind::floating, .size = 4, .end = 4 * values.size(), .columns = {256, 4}, .rows = {256, 1024}};

  const std::vector<gl::Summary> bins = renderer.profile({texture, grid}, {7, values.size()}, 3);
  EXPECT_EQ(bins.at(1).least, 1);
  EXPECT_EQ(bins.at(2).least, -7);
  EXPECT_EQ(bins.at(2).greatest, 1);

  gl::CellSource source{texture, grid, &base};
  source.unit_exponent = compare_all(renderer, source).unit_exponent;
  EXPECT_EQ(source.unit_exponent, 3);
  gl::Texture picture;
  renderer.draw(source,
                {.port = {2, 2, 0, 0, 2.0 / 256, 2.0 / 256, 256}, .least = -1, .greatest = 1, .stops = {{{0, 0, 1}}}},
                picture);
  EXPECT_THAT(read_back(picture, GL_RGBA, GL_UNSIGNED_BYTE),
              ElementsAre(0xFF000000, 0xFF000000, 0xFFFF0000, 0xFF000000));
}

TEST_F(Textures, EachStageOfShaderSumsUpAndGathersTheSame) {
  // Enough for two rounds of merging. The last cells are never written.
  constexpr std::size_t count = 2100 * 1001;
  std::vector<std::int16_t> values(count, 1);
  gl::BufferTexture base;
  base.load(std::make_shared<const Contents>(contents_of(values)), Transfer::upload);
  values[2047] = values[2048] = values[count - 9] = -300;
  values[1001 * 2000 + 1] = 8;
  Contents contents = contents_of(values);
  contents.mask = {false, Bytes(count / 4 - 1, 0xFF)};
  gl::BufferTexture texture;
  texture.load(std::make_shared<const Contents>(contents), Transfer::upload);
  const CellGrid grid{
      .kind = TypeKind::signed_integer, .size = 2, .end = 2 * count, .columns = {1001, 2}, .rows = {2100, 2002}};
  for (const gl::Stage stage : {gl::Stage::fragment, gl::best_stage()}) {
    gl::CellRenderer staged(installation().share("shaders"), stage);
    const gl::Summary summary = staged.summarise({texture, grid});
    EXPECT_EQ(std::tuple(summary.least, summary.greatest, summary.unwritten), std::tuple(-300, 8, 4));
    const gl::Difference found = compare_all(staged, {texture, grid, &base});
    EXPECT_EQ(std::pair(found.differing, found.largest), std::pair(std::uint64_t{8}, std::optional(2 * 2047UL)));
    EXPECT_THAT(staged.gather(texture, grid, {1, 3}, {44, 46}), ElementsAre(1, 1, 1, 0x10000 - 300));
    gl::Texture picture;
    staged.draw({texture, grid},
                {.port = {2, 1, 0, 2000, 1, 1, 1001}, .least = 1, .greatest = 8, .stops = {{{1, 0, 0}}}}, picture);
    EXPECT_THAT(read_back(picture, GL_RGBA, GL_UNSIGNED_BYTE), ElementsAre(0xFF0000FF, 0xFF000000));
  }
}

TEST_F(Textures, OnlyThePagesThatChangedAreUploaded) {
  Bytes bytes(5 * Contents::page_size);
  const auto first = std::make_shared<const Contents>(Contents::from(bytes));
  bytes[3 * Contents::page_size] = 7;
  gl::BufferTexture texture;
  texture.load(first, Transfer::upload);
  Contents second = *first;
  second.pages[3] = Contents::from(bytes).pages[3];
  texture.load(std::make_shared<const Contents>(second), Transfer::upload);
  EXPECT_EQ(texture.crossings().uploaded, 6 * Contents::page_size);
  EXPECT_EQ(read_back(texture.bytes(), GL_RED_INTEGER, GL_UNSIGNED_INT).at(3 * Contents::page_size / 4), 7);
}

TEST_F(Textures, AMemberOfAPackedStructIsReadAcrossTexels) {
  Bytes bytes(27, 0x55);
  const std::array<double, 3> values = {2, -8.5, 3};
  for (std::size_t i = 0; i < values.size(); ++i) std::memcpy(&bytes[9 * i + 1], &values[i], 8);
  gl::BufferTexture texture;
  texture.load(std::make_shared<const Contents>(Contents::from(bytes)), Transfer::upload);
  const gl::Summary summary =
      renderer.summarise({texture, {.kind = TypeKind::floating, .size = 8, .origin = 1, .end = 27, .columns = {3, 9}}});
  EXPECT_EQ(std::pair(summary.least, summary.greatest), std::pair(-8.5F, 3.0F));
}

TEST_F(Textures, AGpusSnapshotsAreComparedAndExported) {
  skip_without_gpu();
  if (!IsSkipped())
    expect_difference_and_export(local::DeviceRequest::gpu,
                                 gpu::interop_available() ? Transfer::interop : Transfer::upload);
}

TEST_F(Textures, TheSimulatorsSnapshotsAreComparedAndExported) {
  expect_difference_and_export(local::DeviceRequest::simulator, Transfer::upload);
}

}  // namespace warpstep::testing
