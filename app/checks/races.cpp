#include "checks/races.h"

#include <algorithm>
#include <cstring>

namespace warpstep::checks {
namespace {

using simulator::has_lane;
using simulator::Strength;
using simulator::warp_size;

constexpr std::uint32_t page_shift = 12;
constexpr std::uint32_t page_size = 1U << page_shift;
constexpr std::uint64_t max_cells = 1U << 27U;  // 1 GiB
constexpr std::uint64_t max_threads = 1U << 30U;
constexpr std::uint32_t max_clock = 1U << 21U;
constexpr std::size_t max_instructions = 1U << 12U;
constexpr std::size_t max_pairs = 256;
/// A page of a buffer that nothing writes is no longer followed after this many reads, until something does.
constexpr std::uint32_t max_reads_of_input = 8 * page_size;

}  // namespace

/// One warp's access, a lane and a cell at a time.
class Races::Visit {
 public:
  Visit(Races& races, const simulator::WarpAccess& access, Ordering::BlockState& block, std::uint32_t instruction)
      : races_(races),
        access_(access),
        block_(block),
        warp_(block.warps[access.actor.warp]),
        bits_(races.thread_bits_),
        first_thread_((block.number << bits_) + access.actor.warp * warp_size),
        is_shared_(access.buffer.storage == Storage::shared),
        now_{0, block.clock, instruction, 0} {}

  void run(Cells& cells) {
    const std::uint32_t size = access_.size;
    const std::uint32_t shift = std::min(std::countr_zero(size), 4);
    const bool writes = access_.kind == AccessKind::write;
    cells.is_written |= writes;
    Page* page = nullptr;
    std::uint64_t before = UINT64_MAX;
    std::uint64_t before_that = UINT64_MAX;
    simulator::for_each_lane(access_.actor.lanes, [&](std::uint32_t lane) {
      const std::uint64_t offset = access_.offsets[lane];
      // Two readers of a cell in one warp say all that more would, unless some lanes have met.
      if (!writes && offset == before && offset == before_that && !warp_.met) return;
      if (page == nullptr || offset >> page_shift != before >> page_shift) page = open(cells, offset, shift);
      before_that = std::exchange(before, offset);
      if (page == nullptr) return;
      ++page->reads_seen;
      lane_ = lane;
      now_.thread = first_thread_ + lane;
      const std::uint32_t within = offset % page_size;
      for (std::uint32_t cell = within >> page->shift; cell << page->shift < std::min(within + size, page_size);
           ++cell) {
        writes ? write(*page, cell) : read(*page, cell);
      }
    });
  }

 private:
  Page* open(Cells& cells, std::uint64_t offset, std::uint32_t shift) {
    if (offset >> page_shift >= cells.pages.size()) cells.pages.resize((offset >> page_shift) + 1);
    Page& page = cells.pages[offset >> page_shift];
    if (!cells.is_written && page.reads_seen > max_reads_of_input) return nullptr;
    if (page.writes.empty() && page.reads.empty()) {
      page.shift = shift;
      page.bytes = std::min<std::uint64_t>(page_size, access_.buffer.range.size - offset / page_size * page_size);
    }
    if (shift < page.shift) races_.narrow(page, shift);
    return races_.provide(access_.kind == AccessKind::write ? page.writes : page.reads, page) ? &page : nullptr;
  }

  /// 0 for the same thread, 1 for the same warp, 2 for the same block, and otherwise 3.
  int distance(Record other) const {
    const std::uint64_t difference = other.thread ^ now_.thread;
    return difference >> bits_ != 0 ? 3 : difference >= warp_size ? 2 : difference != 0 ? 1 : 0;
  }

  Stamp stamp(Record record) const {
    return {std::uint64_t{record.thread} >> bits_, static_cast<std::uint32_t>(record.thread & ((1U << bits_) - 1)),
            static_cast<std::uint32_t>(record.clock)};
  }

  /// Leaves fences aside, which makes it quick.
  bool is_plainly_behind(Record other) const {
    if (other.instruction == 0) return true;
    const int apart = distance(other);
    // Shared memory starts afresh with each block.
    if (apart == 3) return is_shared_;
    return other.clock < block_.barrier || apart == 0 || (apart == 1 && other.clock < warp_.whole);
  }

  bool is_behind(Record other) const {
    return is_plainly_behind(other) || races_.ordering_.precedes(stamp(other), block_, access_.actor.warp, lane_);
  }

  void read(Page& page, std::uint32_t cell) {
    if (!page.writes.empty()) {
      const Record written = page.writes[cell];
      if (written.is_unanimous == 0 && !is_behind(written)) conflict(written);
    }
    const Record last = std::exchange(page.reads[cell], now_);
    if (is_plainly_behind(last) || !races_.provide(page.far_reads, page)) return;
    Record& far = page.far_reads[cell];
    if (is_plainly_behind(far) || distance(last) > distance(far)) far = last;
  }

  void write(Page& page, std::uint32_t cell) {
    Record& written = page.writes[cell];
    const bool is_contested = !is_behind(written);
    if (is_contested && written.instruction == now_.instruction) races_.instructions_[now_.instruction].collides = true;
    if (is_contested && !access_.also_reads && has_lane(access_.unchanged, lane_) &&
        races_.instructions_[written.instruction].strength != Strength::atomic) {
      written.is_unanimous = 1;
      return;
    }
    const Record last = page.reads.empty() ? Record() : page.reads[cell];
    if (access_.also_reads && last.instruction != 0 && distance(last) <= 1 && last.clock >= block_.barrier) {
      races_.instructions_[last.instruction].peeks = true;
    }
    if (Marks& marks = races_.instructions_[now_.instruction].marks; !marks.is_ruled_out) {
      marks.note(access_, lane_, last.instruction != 0 && distance(last) <= 1);
    }
    const Record other = is_behind(last) && !page.far_reads.empty() ? page.far_reads[cell] : last;
    if (!is_behind(other)) conflict(other);
    if (is_contested) conflict(written);
    // Later atomics do not conflict with this one, so they must still find the plain write before it.
    if (access_.also_reads && written.instruction != 0 && !(is_shared_ && distance(written) == 3) &&
        races_.instructions_[written.instruction].strength == Strength::plain && races_.provide(page.far_reads, page)) {
      page.far_reads[cell] = written;
    }
    written = now_;
  }

  /// Empty when the two may meet unordered.
  std::optional<RaceKind> judge(Record other) const {
    const Instruction& first = races_.instructions_[other.instruction];
    const Instruction& second = races_.instructions_[now_.instruction];
    if (first.is_trusted && second.is_trusted) return std::nullopt;
    if (first.strength == Strength::plain || second.strength == Strength::plain) {
      return has_lane(warp_.saw_unfenced, lane_) ? RaceKind::unfenced : RaceKind::unordered;
    }
    // Volatile is how flags are written, so only its two well-known misuses are reported.
    if (first.strength == Strength::atomic || second.strength == Strength::atomic) return std::nullopt;
    if (&first == &second && first.access == AccessKind::write) return RaceKind::unordered;
    const bool in_lockstep = is_shared_ && distance(other) == 1 && warp_.carried[lane_] == 0;
    return in_lockstep ? std::optional(RaceKind::lockstep) : std::nullopt;
  }

  RacingAccess describe(Record record) const {
    const Instruction& instruction = races_.instructions_[record.instruction];
    const Stamp at = stamp(record);
    return {access_.actor.sites.describe(instruction.site, at.block, at.thread), instruction.access,
            instruction.strength == Strength::atomic};
  }

  [[gnu::noinline]] void conflict(Record other) {
    const std::optional<RaceKind> kind = judge(other);
    if (!kind) return;
    const std::uint32_t first = other.instruction;
    const std::uint32_t second = now_.instruction;
    const auto [index, is_new] = races_.pair_index_.try_emplace(std::minmax(first, second), races_.pairs_.size());
    if (index->second >= max_pairs) return;
    if (is_new) {
      const Place place = access_.buffer.place(access_.buffer.range.begin + access_.offsets[lane_], access_.size);
      races_.pairs_.push_back({{*kind, place, describe(other), describe(now_)}, first, second});
    }
    Race& race = races_.pairs_[index->second].race;
    ++race.count;
    race.within_warps &= distance(other) <= 1;
    race.within_blocks &= distance(other) <= 2;
  }

  Races& races_;
  const simulator::WarpAccess& access_;
  const Ordering::BlockState& block_;
  const Ordering::WarpState& warp_;
  std::uint32_t bits_;
  std::uint64_t first_thread_;
  bool is_shared_;
  Record now_;
  std::uint32_t lane_ = 0;
};

void Races::Marks::note(const simulator::WarpAccess& access, std::uint32_t lane, bool was_tested) {
  const Address cell = access.buffer.range.begin + access.offsets[lane];
  std::uint64_t stored = 0;
  std::memcpy(&stored, access.buffer.bytes + access.offsets[lane], std::min<std::size_t>(access.size, sizeof stored));
  if (!value) first_cell = cell;
  is_ruled_out =
      !was_tested || access.also_reads || access.buffer.storage != Storage::global || value.value_or(stored) != stored;
  has_other_cells |= cell != first_cell;
  value = stored;
}

Races::Races(Dim3 block)
    : thread_bits_(std::bit_width(std::max<std::uint64_t>(block.count(), warp_size) - 1)),
      ordering_((block.count() + warp_size - 1) / warp_size) {}

std::uint32_t Races::instruction_of(const simulator::WarpAccess& access) {
  const simulator::Actor& actor = access.actor;
  if (actor.site >= instruction_at_.size()) instruction_at_.resize(actor.site + 1);
  std::uint16_t& index = instruction_at_[actor.site];
  if (index != 0) return index;
  const Instruction wanted{actor.site, actor.op.strength, access.kind, actor.sites.is_trusted(actor.site)};
  // A library has very many accesses, so once room is short those of a kind share an entry.
  if (wanted.is_trusted && instructions_.size() > max_instructions / 2) {
    const auto alike = std::ranges::find_if(instructions_, [&](const Instruction& other) {
      return other.is_trusted && other.strength == wanted.strength && other.access == wanted.access;
    });
    if (alike != instructions_.end()) return index = alike - instructions_.begin();
  }
  if (instructions_.size() == max_instructions) return 0;
  instructions_.push_back(wanted);
  return index = instructions_.size() - 1;
}

bool Races::provide(std::vector<Record>& list, const Page& page) {
  if (!list.empty()) return true;
  if (cell_count_ > max_cells) return is_complete_ = false;
  list.resize(((page.bytes - 1) >> page.shift) + 1);
  cell_count_ += list.size();
  return true;
}

void Races::narrow(Page& page, std::uint32_t shift) {
  for (std::vector<Record>* list : {&page.writes, &page.reads, &page.far_reads}) {
    std::vector<Record> finer(list->size() << (page.shift - shift));
    for (std::size_t cell = 0; cell < finer.size(); ++cell) finer[cell] = (*list)[cell >> (page.shift - shift)];
    cell_count_ += finer.size() - list->size();
    *list = std::move(finer);
  }
  page.shift = shift;
}

void Races::on_access(const simulator::WarpAccess& access) {
  const simulator::Actor& actor = access.actor;
  if (actor.op.strength != Strength::plain) ordering_.exchange(access);
  Ordering::BlockState& block = ordering_.state(actor.block);
  const std::uint32_t instruction = instruction_of(access);
  if (instruction == 0 || block.clock >= max_clock || block.number >= max_threads >> thread_bits_) {
    is_complete_ = false;
    return;
  }
  block.has_stamped = true;
  const std::uint32_t seat = access.buffer.storage == Storage::shared ? actor.block.seat : 0;
  Visit(*this, access, block, instruction).run(buffers_[{seat, access.buffer.range.begin}]);
}

std::vector<Race> Races::found() const {
  std::vector<Race> races;
  for (const Pair& pair : pairs_) {
    const Instruction& first = instructions_[pair.first];
    const Instruction& second = instructions_[pair.second];
    const bool is_peek =
        (first.peeks && second.strength == Strength::atomic) || (second.peeks && first.strength == Strength::atomic);
    if (is_peek) continue;
    Race& race = races.emplace_back(pair.race);
    // A line that reads what it writes, such as `a[i]++`, computes its value, even if that comes out the same each
    // time.
    const bool is_one_line = !race.first.by.trace.empty() && !race.second.by.trace.empty() &&
                             race.first.by.trace[0].line == race.second.by.trace[0].line &&
                             race.first.access != race.second.access;
    const auto only_marks = [](const Instruction& one) { return one.access == AccessKind::read || one.marks.holds(); };
    if (only_marks(first) && only_marks(second) && !(is_one_line && (first.collides || second.collides)))
      race.kind = RaceKind::marking;
    race.first.collides = first.collides;
    race.second.collides = second.collides;
  }
  return races;
}

}  // namespace warpstep::checks
