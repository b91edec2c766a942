// The views of buffers in the real window, and the panel's overlay interface on its own.
#include <cmath>
#include <sstream>

#include "front/ui/buffers/buffers_panel.h"
#include "front/window/context.h"
#include "live/local/live_backend.h"
#include "support/display.h"

namespace warpstep::testing {
namespace {

/// Goes on to the next buffer, which must be this one, and shows it alone.
Box next_buffer(const DrivenWindow& window, const std::string& name) {
  window.press("b");
  return window.wait_for("buffers", "[picture " + name + "]");
}

/// The X server may show a frame a moment after the window has logged it.
void expect_colour(const DrivenWindow& window, int x, int y, unsigned colour) {
  EXPECT_TRUE(comes_true([&] { return window.pixel(x, y) == colour; })) << std::hex << window.pixel(x, y);
}

}  // namespace

WARPSTEP_ON_EACH_DEVICE(WindowBuffers);

TEST_P(WindowBuffers, EachLayoutIsGuessedOrChosenAndExported) {
  const Scratch scratch;
  const DrivenWindow window({data_path("programs/buffers.cu"), "--step", "end", device_flag(GetParam())});
  window.wait_for("step", "The end");
  window.press("Left Left Left Left m");
  window.wait_for("buffers", "7 more");
  next_buffer(window, "slice");
  window.wait_for("buffers", "float 12 × 20");
  for (const auto& [name, legend, hill] :
       {std::tuple("photo", "RGB, 0 to 255", 0x1EA03CU), std::tuple("planes", "Planar RGB, 0 to 1", 0x3CA01EU),
        std::tuple("pixels", "RGBA, 0 to 255", 0xA01E3CU)}) {
    const Box picture = next_buffer(window, name);
    window.wait_for("buffers", legend);
    expect_colour(window, picture.x + picture.width / 2, picture.y + picture.height - 4, hill);
  }

  next_buffer(window, "volume.ptr");
  window.wait_for("buffers", "float 8 × 12 × 20, pitch 512");
  window.press("period alt+Right alt+Right alt+Down");
  window.wait_for("tooltip", "x 1, y 1, z 5");
  window.wait_for("tooltip", "110");
  window.press("Escape v Down Down Down Down Down Left Down 3");
  window.wait_for("buffers", "x = 3");
  window.press("Escape e Right Down Down");
  window.wait_for("dialog", "[typing volume_ptr-x3-step");
  window.xdotool({"type", scratch.write("cut.csv", "mine")});
  window.press("Return");
  window.wait_for("dialog", "Replace it");
  EXPECT_EQ(read_file(scratch.path() / "cut.csv"), "mine");
  window.press("Down Return");
  window.wait_for("dialog", "Saved");
  EXPECT_TRUE(
      read_file(scratch.path() / "cut.csv").starts_with("149,138,129,122,117,114,113,114,117,122,129,138\n121,"));
  window.press("Escape");

  next_buffer(window, "table");
  window.wait_for("buffers", "int 4 × 5, pitch 512");
  window.wait_for("buffers", "34");
  next_buffer(window, "particles");
  window.wait_for("buffers", ".position.x");
  window.press("v Right Right Right Return");
  window.wait_for("buffers", ".id");
  window.wait_for("buffers", "115");

  next_buffer(window, "wave");
  window.press("v Right Escape");
  const Box plot = window.wait_for("buffers", "[plot wave]");
  window.wait_for("buffers", "10,000");
  expect_colour(window, plot.x + static_cast<int>(std::lround(plot.width * 12345.0 / 20000)), plot.y + 10, 0x5AA2FF);
  window.point_at(plot);
  window.wait_for("tooltip", "cells at this pixel");
  window.press("g");
  window.wait_for("buffers", " of 20,000 differs, by up to");
  window.press("shift+g");
  window.wait_for("buffers", "No difference");
  window.press("Left");
  window.wait_for("buffers", " of 20,000 differs, by up to");
  window.press("Right");
  window.wait_for("buffers", "No difference");
}

TEST_P(WindowBuffers, PicturesAreLinkedAndComparedWithTheFixedProgram) {
  const DrivenWindow window({"oversized-block", "--step", "end", device_flag(GetParam())});
  window.wait_for("step", "The end");
  window.press("k");
  window.point_at(window.locate("buffers", "[picture d_a]"));
  window.xdotool({"click", "1"});
  window.press("z z z z z z z z z alt+Left");
  window.wait_for("buffers", "[cursor ");
  window.wait_for("buffers", "[linked d_b 52");
  window.press("Escape ctrl+shift+g ctrl+shift+g");
  window.wait_for("buffers", "minus Fixed, final");
  window.wait_for("buffers", "No difference");
  window.wait_for("buffers", " of 1,048,576 differ");
}

TEST(BuffersPanel, ShowsAnotherStepWithItsOverlayAndReportsCellsInBytes) {
  const Display display;
  const ui::Context context{64, 64};
  const std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> gui(ImGui::CreateContext(), ImGui::DestroyContext);
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.DisplaySize = {600, 400};
  io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures;
  std::string log;
  ui::Look look{.log = &log};
  look.fonts.fill(io.Fonts->AddFontDefault());
  const local::LiveBackend backend(installation(), local::DeviceChoice(local::DeviceRequest::simulator));
  TaskPool pool;
  session::Player player(backend, pool);
  session::Comparison comparison(backend, pool);
  session::RunView run{player, comparison, pool};
  ui::BuffersPanel panel(installation().share("shaders"), pool);

  const Type number{TypeKind::signed_integer, "int", 4};
  const Type pair{
      .kind = TypeKind::record, .name = "Pair", .size = 8, .members = {{"a", &number, 0}, {"b", &number, 4}}};
  const auto region = [](RegionId id, Space space, const char* name, const Type& type, std::uint64_t size) {
    return Region{.id = id,
                  .space = space,
                  .range = {0x1000 * id, size},
                  .name = name,
                  .type = &type,
                  .contents = std::make_shared<const Contents>(Contents::from(Bytes(size)))};
  };
  const Step step{.regions = {region(1, Space::stack, "n", number, 4), region(2, Space::shared, "total", number, 4),
                              region(3, Space::device, "input", number, 400),
                              region(4, Space::device, "pairs", pair, 72)}};
  ui::BufferShow show{&step};
  const auto frames = [&] {
    ui::BufferEvents all;
    for (int i = 0; i < 4; ++i) {
      log.clear();
      ImGui::NewFrame();
      ImGui::SetNextWindowPos({0, 0});
      ImGui::SetNextWindowSize(io.DisplaySize);
      ImGui::Begin("test", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
      const ui::BufferEvents events =
          panel.draw(ui::Painter(look, 1), {0, 0, 380, 190}, run, gl::Transfer::upload, show);
      ImGui::End();
      ImGui::EndFrame();
      all = {events.pointed_at, events.picked ? events.picked : all.picked};
    }
    return all;
  };
  frames();
  EXPECT_THAT(log, ::testing::AllOf(HasSubstr("[picture total]"), HasSubstr(" shared\n"), HasSubstr("1 more"),
                                    Not(HasSubstr("[picture pairs]"))));

  // The lit tile comes in, and turns to the member that is lit.
  const auto runs = std::make_shared<const std::vector<AddressRange>>(1, AddressRange{4 * 8 + 4, 4});
  show.overlays[4] = {
      {{"read", look.theme->accent, runs}},
      std::make_shared<const WrittenMask>(WrittenMask::from(72, [](std::uint64_t offset) { return offset < 56; }))};
  frames();
  EXPECT_THAT(log, ::testing::AllOf(HasSubstr(" .b\n"), HasSubstr("read: 1"), HasSubstr("2 not reached")));
  ImVec2 light;
  std::istringstream(log.substr(log.rfind('\n', log.find("[light read]")))) >> light.x >> light.y;
  io.AddMousePosEvent(light.x + 5, light.y + 5);
  const ui::CellRef cell{4, 4 * 8 + 4, &number};
  EXPECT_EQ(frames().pointed_at, cell);

  io.AddMouseButtonEvent(0, true);
  io.AddMouseButtonEvent(0, false);
  EXPECT_EQ(frames().picked, cell);
  io.AddMouseButtonEvent(0, true);
  io.AddMousePosEvent(light.x + 25, light.y + 5);
  frames();
  io.AddMouseButtonEvent(0, false);
  EXPECT_EQ(frames().picked, std::nullopt) << "a drag picks nothing";

  for (const ImGuiKey key : {ImGuiKey_RightArrow, ImGuiKey_RightArrow, ImGuiKey_H}) {
    io.AddKeyEvent(ImGuiMod_Alt, key != ImGuiKey_H);
    if (key != ImGuiKey_H) frames();
    // The modifier is let go within the frame that brings the key.
    io.AddKeyEvent(key, true);
    io.AddKeyEvent(ImGuiMod_Alt, false);
    io.AddKeyEvent(key, false);
    if (key != ImGuiKey_H) frames();
  }
  EXPECT_EQ(frames().picked, (ui::CellRef{4, 8 + 4, &number}));
}

}  // namespace warpstep::testing
