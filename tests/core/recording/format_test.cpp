// What a recording's file may and may not do to Warpstep. All of it starts from the sample, so nothing is compiled.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "core/base/wire.h"
#include "core/model/type.h"
#include "core/recording/support.h"
#include "core/replay/survey.h"
#include "support/properties.h"

namespace warpstep::testing {
namespace {

using Json = nlohmann::json;
using recording::Entry;
using recording::Table;

std::string why_refused(const std::string& file) {
  try {
    recording::decode(file);
  } catch (const recording::Refusal& refusal) {
    return refusal.what();
  }
  return "it opened";
}

/// The sample, after `change` has had each entry of one table.
std::string changed_sample(Table table, const std::function<void(Json&)>& change) {
  std::vector<Entry> entries = unpack(read_file(sample_recording()));
  for (Entry& entry : entries) {
    if (entry.table != table) continue;
    Json tree = Json::from_msgpack(entry.payload);
    change(tree);
    entry.payload = Json::to_msgpack(tree);
  }
  return pack(entries);
}

void collect_nodes(Json& node, std::vector<Json*>& nodes) {
  nodes.push_back(&node);
  if (!node.is_structured()) return;
  for (Json& child : node) collect_nodes(child, nodes);
}

/// Each field's path, with its value if that is text.
std::set<std::string> fields_in(const std::string& file) {
  std::set<std::string> found;
  for (const Entry& entry : unpack(file)) {
    if (entry.table == Table::bytes) continue;
    const Json leaves = Json::from_msgpack(entry.payload).flatten();
    for (const auto& [path, value] : leaves.items())
      found.insert(static_cast<char>(entry.table) + path + (value.is_string() ? value.get<std::string>() : ""));
  }
  return found;
}

std::shared_ptr<const Launch> first_launch(const recording::Recording& run) {
  return (*std::ranges::find_if(run.steps, [](const auto& step) { return !step->launches.empty(); }))->launches[0];
}

TEST(RecordingFormat, TheSampleOfVersion1OpensWhole) {
  const recording::Recording run = recording::load(sample_recording());
  EXPECT_EQ(run.sources.name_of({1, 1}), "row.h");
  EXPECT_EQ(run.sources.line_text({0, 29}), "  reverse<<<1, 64>>>(row);");
  EXPECT_EQ(output_of({run.steps}), "reversed 64\nfirst 126\nnow the mistakes\n");
  ASSERT_EQ(run.error_output.size(), 1);
  EXPECT_EQ(run.error_output[0].begin, 22);
  EXPECT_EQ(run.steps.back()->crash.value().signal, SIGSEGV);
  EXPECT_THAT(findings_of({run.steps, run.findings}),
              ::testing::IsSupersetOf({"data-race:14", "out-of-bounds:18", "host-reads-device-memory:45"}));
  EXPECT_EQ(region_named(last_step_on({run.steps}, 30), "row.cells").contents->read_bits(4, 4), 124);
  EXPECT_EQ(run.lesson.value().title, "Reversing a row");
  EXPECT_EQ(run.lesson->variants[0].notes.at(1).question.value().choices.at(1).why,
            "The last number, 63, times `gain`.");
  EXPECT_THAT(tour_of_steps(run), HasSubstr("64 threads reverse 64 numbers, in 10 sectors."));

  const replay::Replay replay(first_launch(run), std::make_shared<const Program>(Program{run.sources}));
  const replay::Survey survey = replay::survey(replay, {});
  EXPECT_EQ(survey.outcome.printed, "reversed 64\n");
  EXPECT_EQ(survey.results.at(region_named(*run.steps.back(), "row.cells").id)->read_bits(0, 4), 126);
  EXPECT_THAT(tour_of_launches(run), HasSubstr("row.count=64"));

  // A field that is no longer read under its old name would be lost here.
  const std::set<std::string> kept = fields_in(recording::encode(run));
  for (const std::string& field : fields_in(read_file(sample_recording()))) EXPECT_TRUE(kept.contains(field)) << field;
}

TEST(RecordingFormat, UnknownFieldsAndTablesArePassedOver) {
  std::vector<Entry> entries = unpack(changed_sample(Table::step, [](Json& step) { step["weather"] = {1, "fine"}; }));
  entries.insert(entries.begin(), {static_cast<Table>('?'), {1, 2, 3}});
  EXPECT_EQ(tour_of_steps(recording::decode(pack(entries))), tour_of_steps(recording::load(sample_recording())));
}

TEST(RecordingFormat, AFindingKeepsItsData) {
  recording::Recording run = recording::load(sample_recording());
  run.findings.at(0).range = {{0, 14}, 3, 15, 9};
  run.findings[0].advice = Advice::use_atomic;
  run.findings[0].numbers = {2, -4, 256, 700};
  const Finding kept = recording::decode(recording::encode(run)).findings.at(0);
  EXPECT_EQ(kept.identity(), run.findings[0].identity());
  EXPECT_EQ(kept.range, run.findings[0].range);
  EXPECT_EQ(kept.advice, Advice::use_atomic);
  EXPECT_EQ(wire::encode(kept.numbers), wire::encode(run.findings[0].numbers));
}

TEST(RecordingFormat, AFindingOfALaterKindStillOpens) {
  const std::string file = changed_sample(Table::run, [](Json& run) {
    run["findings"][0]["kind"] = "bad-weather";
    run["findings"][0]["advice"] = "stay_indoors";
  });
  const Finding finding = recording::decode(file).findings.at(0);
  EXPECT_EQ(finding.kind, FindingKind::unknown);
  EXPECT_EQ(finding.message, recording::load(sample_recording()).findings[0].message);
}

TEST(RecordingFormat, ABadFileIsRefusedWithItsCause) {
  const std::string good = read_file(sample_recording());
  const auto with = [&](std::size_t at, char byte) { return std::string(good).replace(at, 1, 1, byte); };
  EXPECT_EQ(why_refused(""), "is empty");
  EXPECT_THAT(why_refused("int main() {}"), HasSubstr("is not a Warpstep recording"));
  EXPECT_THAT(why_refused(with(12, 2)), HasSubstr("newer Warpstep: its format is 2"));
  EXPECT_THAT(why_refused(with(29, 1)), HasSubstr("is too large"));
  EXPECT_THAT(why_refused(good + "x"), HasSubstr("past its end"));
  for (std::size_t size = 1; size < good.size(); size += size / 4 + 1)
    EXPECT_THAT(why_refused(good.substr(0, size)), HasSubstr("is cut short")) << size;
  for (std::size_t at = 24; at < good.size(); at += at / 8)
    EXPECT_NE(why_refused(with(at, static_cast<char>(~good[at]))), "it opened") << at;
  EXPECT_THAT(why_refused(with(good.size() - 1, static_cast<char>(~good.back()))), HasSubstr("checksum"));

  EXPECT_THAT(why_refused(pack({})), HasSubstr("describes no run"));
  EXPECT_THAT(why_refused(pack({{Table::step, Bytes(1'000'000, 0x91)}})), HasSubstr("nested too deeply"));
  EXPECT_THAT(why_refused(pack({{Table::step, {0xDD, 0xFF, 0xFF, 0xFF, 0xFF}}})), HasSubstr("is not MessagePack"));

  const auto setting = [](Table table, const char* path, const Json& value) {
    return why_refused(changed_sample(table, [&](Json& tree) { tree[Json::json_pointer(path)] = value; }));
  };
  EXPECT_THAT(setting(Table::step, "/kind", "dance"), HasSubstr("`step.kind` is none of the words"));
  EXPECT_THAT(setting(Table::step, "/next/line", "7"), HasSubstr("`step.next.line` is not a whole number"));
  EXPECT_THAT(setting(Table::step, "/next/file", 2), HasSubstr("a source file that it does not hold"));
  EXPECT_THAT(setting(Table::region, "/contents", 9999), HasSubstr("an entry that is not there"));
  EXPECT_THAT(setting(Table::region, "/id", 1), HasSubstr("have one id"));
  EXPECT_THAT(setting(Table::region, "/type", 9999), HasSubstr("a type that it does not hold"));
  EXPECT_THAT(setting(Table::contents, "/pages", {1, 1}), HasSubstr("page of a buffer has the wrong size"));
  EXPECT_THAT(setting(Table::launch, "/shape/block/y", 0), HasSubstr("a shape that no device allows"));
  EXPECT_THAT(setting(Table::launch, "/capture/0/buffers/0/range/size", 1), HasSubstr("not as large as it says"));
  EXPECT_THAT(setting(Table::run, "/findings/0/step", 9999), HasSubstr("a step that its run does not have"));
}

TEST(RecordingFormat, TypesThatCouldNotBeWalkedBecomeOpaque) {
  TypeStore types;
  const auto record = [&](std::vector<Member> members) -> Type& {
    return types.emplace_back(Type{.kind = TypeKind::record, .size = 8, .members = std::move(members)});
  };
  Type& node = record({});
  node.members = {{"next", &types.emplace_back(Type{TypeKind::pointer, "", 8, &node})}, {"beyond", &byte_type(), 8}};
  Type& egg = record({});
  egg.members = {{"hen", &record({{"egg", &egg}})}};
  const Type* doubling = &byte_type();
  for (int i = 0; i < 60; ++i) doubling = &record({{"left", doubling}, {"right", doubling}});
  const Type& endless = types.emplace_back(Type{TypeKind::array, "", 8, &byte_type(), UINT64_MAX});
  repair_types(types);

  ASSERT_EQ(node.members.size(), 1);
  EXPECT_EQ(node.members[0].type->target, &node);
  EXPECT_EQ(egg.members[0].type->kind, TypeKind::opaque);
  EXPECT_FALSE(doubling->holds_pointers());
  EXPECT_EQ(endless.kind, TypeKind::opaque);
}

void mutate(Json& node, const std::vector<Json*>& others) {
  static const Json values = {0,        1,       2,        3,      7,       33,        -1,         1025,      65536,
                              1 << 24,  INT_MAX, UINT_MAX, true,   nullptr, 1LL << 46, UINT64_MAX, INT64_MIN, "",
                              "shared", "array", "record", "exit", "copy",  "launch",  "pointer",  "freed",   "work"};
  const unsigned way = pick(8);
  if (way < 3 && node.is_number_unsigned()) {
    node = node.get<std::uint64_t>() + pick(9) - 4;
  } else if (way < 4 && node.is_array() && !node.empty()) {
    way < 2 ? node.erase(pick(node.size())) : node.push_back(Json(node[pick(node.size())]));
  } else if (way < 5) {
    node = Json(*others[pick(others.size())]);
  } else {
    node = values[pick(values.size())];
  }
}

TEST(RecordingFormat, AChangedFieldIsRefusedOrHarmless) {
  const std::vector<Entry> sample = unpack(read_file(sample_recording()));
  std::map<Table, std::vector<std::size_t>> tables;
  for (std::size_t i = 0; i < sample.size(); ++i) tables[sample[i].table].push_back(i);
  tables.erase(Table::bytes);
  int refused = 0;
  int replayed = 0;
  for_all(600, [&] {
    std::vector<Entry> entries = sample;
    const auto& [table, places] = *std::next(tables.begin(), pick(tables.size()));
    Bytes& payload = entries[places[pick(places.size())]].payload;
    Json tree = Json::from_msgpack(payload);
    std::vector<Json*> nodes;
    collect_nodes(tree, nodes);
    mutate(*nodes[pick(nodes.size())], nodes);
    payload = Json::to_msgpack(tree);
    try {
      const recording::Recording run = recording::decode(pack(entries));
      EXPECT_FALSE(tour_of_steps(run).empty());
      if (table == Table::launch || table == Table::contents) replayed += replays(run) ? 1 : 0;
    } catch (const recording::Refusal&) {
      ++refused;
    }
  });
  EXPECT_GT(refused, 100);
  EXPECT_GT(replayed, 20);
}

/// The sample, with other code for its kernels.
recording::Recording with_code(const std::function<void(std::string&)>& change) {
  std::vector<Entry> entries = unpack(read_file(sample_recording()));
  for (Entry& entry : entries) {
    std::string text(entry.payload.begin(), entry.payload.end());
    if (entry.table != Table::bytes || text.find(".entry") == std::string::npos) continue;
    change(text);
    entry.payload.assign(text.begin(), text.end());
  }
  return recording::decode(pack(entries));
}

TEST(RecordingFormat, ItsCodeReachesOnlyTheMemoryOfItsLaunch) {
  std::uint64_t own = 42;
  const auto outcome_of = [](const std::string& body, const std::string& kind = ".entry") -> std::string {
    const std::string symbol = first_launch(recording::load(sample_recording()))->capture->setting.symbol;
    const recording::Recording run = with_code([&](std::string& ptx) {
      ptx = fmt::format("{} {}(.param .b8 row[4096]) {{ .reg .b64 %a; {} ret; }}", kind, symbol,
                        fmt::format(fmt::runtime(body), symbol));
    });
    try {
      const replay::Replay replay(first_launch(run), std::make_shared<const Program>(Program{run.sources}));
      return std::to_string(status_of(replay.run({}, {}).end));
    } catch (const UserError& error) {
      return error.what();
    }
  };
  EXPECT_EQ(outcome_of(fmt::format("mov.u64 %a, {}; st.u64 [%a], 0;", reinterpret_cast<Address>(&own))), "700");
  EXPECT_EQ(own, 42);
  EXPECT_THAT(outcome_of(".shared .b8 vast[4294967552]; st.shared.u64 [vast+1048576], 0;"), HasSubstr("beyond"));
  EXPECT_THAT(outcome_of(".local .b8 vast[4294967280]; .local .b8 next[64]; st.local.u64 [next], 0;"),
              HasSubstr("beyond"));
  EXPECT_EQ(outcome_of(".param .b8 copy[4096]; call {}, (copy);"), "700");
  EXPECT_THAT(outcome_of("", ".func"), HasSubstr("missing"));
}

TEST(RecordingFormat, ChangedCodeIsRefusedOrHarmless) {
  constexpr std::array numbers = {"0", "1", "3", "8", "19", "64", "255", "65536", "4294967295", "1099511627776"};
  constexpr const char* digits = "0123456789";
  int replayed = 0;
  for_all(150, [&] {
    const recording::Recording run = with_code([&](std::string& ptx) {
      // Either in the instructions, or in the debug information.
      const std::size_t sections = ptx.find(".section");
      const bool is_in_code = pick(2) == 0;
      const std::size_t first = is_in_code ? 0 : sections;
      const std::size_t size = is_in_code ? sections : ptx.size() - sections;
      for (int change = 0; change < 3; ++change) {
        const std::size_t at = ptx.find_first_of(digits, first + pick(size));
        if (at != std::string::npos)
          ptx.replace(at, ptx.find_first_not_of(digits, at) - at, numbers[pick(numbers.size())]);
      }
    });
    replayed += replays(run) ? 1 : 0;
  });
  EXPECT_GT(replayed, 50);
}

}  // namespace
}  // namespace warpstep::testing
