#include "core/checks/races.h"

#include <algorithm>
#include <cstring>

#include "core/simulator/vectors.h"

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
/// Accesses wait until they take this much room, and twice their buffer's.
constexpr std::size_t least_waiting_bytes = 1U << 20U;
/// A page of a buffer that nothing writes is no longer followed after this many reads, until something does.
constexpr std::uint32_t max_reads_of_input = 8 * page_size;

}  // namespace

/// One warp's access, a lane and a cell at a time.
class Races::Visit {
 public:
  Visit(Races& races, const simulator::WarpAccess& access, const AccessTime& moment)
      : races_(races),
        access_(access),
        moment_(moment),
        bits_(races.thread_bits_),
        is_shared_(access.buffer.storage == Storage::shared),
        writes_(access.kind == AccessKind::write),
        shift_(std::min(std::countr_zero(access.size), 4)) {}

  void run(Cells& cells) {
    constexpr std::uint32_t least_row = 4;
    simulator::for_each_run(access_.actor.lanes, access_.neighbours.follows,
                            [&](std::uint32_t first, std::uint32_t count) {
                              if (count >= least_row && pass_row(cells, first, count)) return;
                              for (std::uint32_t lane = first; lane < first + count; ++lane) visit_lane(cells, lane);
                            });
  }

 private:
  void visit_lane(Cells& cells, std::uint32_t lane) {
    const std::uint64_t offset = access_.offsets[lane];
    // Two readers of a cell in one warp say all that more would, unless some lanes have met.
    if (!writes_ && offset == before_ && offset == before_that_ && !moment_.has_met) return;
    if (page_ == nullptr || offset >> page_shift != before_ >> page_shift) page_ = open(cells, offset);
    before_that_ = std::exchange(before_, offset);
    if (page_ == nullptr) return;
    Page& page = *page_;
    ++page.reads_seen;
    lane_ = lane;
    now_ = {moment_.first_lane.bits + lane};
    const std::uint32_t within = offset % page_size;
    const std::uint32_t end = std::min(within + access_.size, page_size);
    for (std::uint32_t cell = within >> page.shift; cell << page.shift < end; ++cell) {
      writes_ ? write(page, cell) : read(page, cell);
    }
  }

  /// Records lanes that each use the cell after the last, all at once, if all that those cells hold is behind them.
  bool pass_row(Cells& cells, std::uint32_t first, std::uint32_t count) {
    const std::uint64_t offset = access_.offsets[first];
    const std::uint32_t within = offset % page_size;
    if (access_.also_reads || within + count * access_.size > page_size || (within & (access_.size - 1)) != 0)
      return false;
    page_ = open(cells, offset);
    if (page_ != nullptr) {
      Page& page = *page_;
      const std::uint32_t cell = within >> page.shift;
      const std::uint64_t now = moment_.first_lane.bits + first;
      const auto is_clear = [&](const std::vector<Record>& list) {
        return list.empty() || are_behind(&list[cell], now, count);
      };
      if (1U << page.shift != access_.size || !is_clear(page.writes) || !is_clear(page.reads) ||
          (writes_ && !is_clear(page.far_reads)))
        return false;
      for (std::uint32_t i = 0; writes_ && i < count && !current().marks.is_ruled_out; ++i) {
        now_ = {now + i};
        current().marks.note(access_, first + i, was_tested(page.reads.empty() ? Record() : page.reads[cell + i]));
      }
      Record* records = &(writes_ ? page.writes : page.reads)[cell];
      for (std::size_t i = 0; i < count; ++i) records[i].bits = now + i;
      page.reads_seen += count;
    }
    before_ = access_.offsets[first + count - 1];
    before_that_ = UINT64_MAX;
    return true;
  }

  bool are_behind(const Record* records, std::uint64_t now, std::size_t count) const {
    std::int64_t doubts = 0;
    for (std::size_t i = 0; i < count; ++i) doubts |= doubt(records[i], {now + i});
    return doubts >= 0;
  }

  Instruction& current() const { return races_.instructions_[moment_.first_lane.instruction()]; }
  const Ordering::BlockState& block() const { return races_.ordering_.state(access_.actor.block); }
  const Ordering::WarpState& warp() const { return block().warps[access_.actor.warp]; }
  bool was_tested(Record last_read) const { return last_read.instruction() != 0 && distance(last_read) <= 1; }

  Page* open(Cells& cells, std::uint64_t offset) {
    if (offset >> page_shift >= cells.pages.size()) cells.pages.resize((offset >> page_shift) + 1);
    Page& page = cells.pages[offset >> page_shift];
    if (!cells.is_written && page.reads_seen > max_reads_of_input) return nullptr;
    if (page.writes.empty() && page.reads.empty()) {
      page.shift = shift_;
      page.bytes = std::min<std::uint64_t>(page_size, access_.buffer.range.size - offset / page_size * page_size);
    }
    if (shift_ < page.shift) races_.narrow(page, shift_);
    return races_.provide(writes_ ? page.writes : page.reads, page) ? &page : nullptr;
  }

  /// 0 for the same thread, 1 for the same warp, 2 for the same block, and otherwise 3.
  int distance(Record other) const {
    const std::uint64_t difference = other.thread() ^ now_.thread();
    return difference >> bits_ != 0 ? 3 : difference >= warp_size ? 2 : difference != 0 ? 1 : 0;
  }

  Stamp stamp(Record record) const {
    return {static_cast<std::uint64_t>(record.thread() >> bits_),
            static_cast<std::uint32_t>(record.thread() & ((1U << bits_) - 1)),
            static_cast<std::uint32_t>(record.clock())};
  }

  /// Negative unless `other` is plainly behind `now`. Each term is a difference whose sign says yes or no, so that
  /// there is no branch.
  std::int64_t doubt(Record other, Record now) const {
    const std::int64_t apart = other.thread() ^ now.thread();
    const std::int64_t in_block = apart - (std::int64_t{1} << bits_);
    const std::int64_t is_ordered =
        (other.clock() - moment_.barrier) | (apart - 1) | ((apart - warp_size) & (other.clock() - moment_.whole));
    // Shared memory starts afresh with each block.
    return -other.instruction() & ((in_block & ~is_ordered) | (~in_block & (is_shared_ ? 0 : -1)));
  }

  /// Leaves fences aside, which makes it quick.
  bool is_plainly_behind(Record other) const { return doubt(other, now_) >= 0; }

  bool is_behind(Record other) const {
    return is_plainly_behind(other) || races_.ordering_.precedes(stamp(other), block(), access_.actor.warp, lane_);
  }

  /// A bit for its warp within its block.
  std::uint32_t warp_bit(Record record) const { return 1U << (stamp(record).thread / warp_size); }

  /// Whether a read may pass since several threads wrote this same value. In shared memory, where that is how a value
  /// is handed out before a barrier, the reader's own warp must be among them.
  bool is_agreed(const Page& page, std::uint32_t cell) const {
    if ((page.writes[cell].bits & Record::unanimous) == 0) return false;
    return page.agreeing.empty() || page.agreeing[cell] == 0 || (page.agreeing[cell] & warp_bit(now_)) != 0;
  }

  void agree(Page& page, std::uint32_t cell) const {
    Record& written = page.writes[cell];
    if (is_shared_) {
      page.agreeing.resize(page.writes.size());
      if ((written.bits & Record::unanimous) == 0) page.agreeing[cell] = warp_bit(written);
      if (page.agreeing[cell] != 0) page.agreeing[cell] |= warp_bit(now_);
    }
    written.bits |= Record::unanimous;
  }

  void read(Page& page, std::uint32_t cell) {
    if (!page.writes.empty()) {
      const Record written = page.writes[cell];
      if (!is_agreed(page, cell) && !is_behind(written)) conflict(written);
    }
    const Record last = std::exchange(page.reads[cell], now_);
    if (is_plainly_behind(last) || !races_.provide(page.far_reads, page)) return;
    Record& far = page.far_reads[cell];
    if (is_plainly_behind(far) || distance(last) > distance(far)) far = last;
  }

  void write(Page& page, std::uint32_t cell) {
    Record& written = page.writes[cell];
    const bool is_contested = !is_behind(written);
    if (is_contested && written.instruction() == now_.instruction()) current().collides = true;
    if (is_contested && !access_.also_reads && has_lane(access_.unchanged, lane_) &&
        races_.instructions_[written.instruction()].strength != Strength::atomic) {
      return agree(page, cell);
    }
    const Record last = page.reads.empty() ? Record() : page.reads[cell];
    if (access_.also_reads && was_tested(last) && last.clock() >= moment_.barrier) {
      races_.instructions_[last.instruction()].peeks = true;
    }
    if (Marks& marks = current().marks; !marks.is_ruled_out) {
      marks.note(access_, lane_, was_tested(last));
    }
    const Record other = is_behind(last) && !page.far_reads.empty() ? page.far_reads[cell] : last;
    if (!is_behind(other)) conflict(other);
    if (is_contested) conflict(written);
    // Later atomics do not conflict with this one, so they must still find the plain write before it.
    if (access_.also_reads && written.instruction() != 0 && !(is_shared_ && distance(written) == 3) &&
        races_.instructions_[written.instruction()].strength == Strength::plain &&
        races_.provide(page.far_reads, page)) {
      page.far_reads[cell] = written;
    }
    written = now_;
  }

  /// Empty when the two may meet unordered.
  std::optional<RaceKind> judge(Record other) const {
    const Instruction& first = races_.instructions_[other.instruction()];
    const Instruction& second = current();
    // A library vouches for what it does with the learner's functor, but not for what that does in global memory.
    if (first.is_trusted && second.is_trusted && (is_shared_ || !first.is_learners || !second.is_learners))
      return std::nullopt;
    if (first.strength == Strength::plain || second.strength == Strength::plain) {
      return has_lane(warp().saw_unfenced, lane_) ? RaceKind::unfenced : RaceKind::unordered;
    }
    // Volatile is how flags are written, so only its two well-known misuses are reported.
    if (first.strength == Strength::atomic || second.strength == Strength::atomic) return std::nullopt;
    if (&first == &second && first.access == AccessKind::write) return RaceKind::unordered;
    const bool in_lockstep = is_shared_ && distance(other) == 1 && warp().carried[lane_] == 0;
    return in_lockstep ? std::optional(RaceKind::lockstep) : std::nullopt;
  }

  RacingAccess describe(Record record) const {
    const Instruction& instruction = races_.instructions_[record.instruction()];
    const Stamp at = stamp(record);
    return {access_.actor.sites.describe(instruction.site, at.block, at.thread), instruction.access,
            instruction.strength == Strength::atomic};
  }

  [[gnu::noinline]] void conflict(Record other) {
    const std::optional<RaceKind> kind = judge(other);
    if (!kind) return;
    const std::uint32_t first = other.instruction();
    const std::uint32_t second = now_.instruction();
    const auto [index, is_new] = races_.pair_index_.try_emplace(std::minmax(first, second), races_.pairs_.size());
    if (index->second >= max_pairs) return;
    if (is_new) {
      const MemoryPlace place = access_.buffer.place(access_.buffer.range.begin + access_.offsets[lane_], access_.size);
      races_.pairs_.push_back({{*kind, place, describe(other), describe(now_)}, first, second});
    }
    Race& race = races_.pairs_[index->second].race;
    ++race.count;
    race.within_warps &= distance(other) <= 1;
    race.within_blocks &= distance(other) <= 2;
  }

  Races& races_;
  const simulator::WarpAccess& access_;
  const AccessTime moment_;
  std::uint32_t bits_;
  bool is_shared_;
  bool writes_;
  std::uint32_t shift_;
  Page* page_ = nullptr;
  std::uint64_t before_ = UINT64_MAX;  ///< The offsets of the last two lanes.
  std::uint64_t before_that_ = UINT64_MAX;
  Record now_;
  std::uint32_t lane_ = 0;
};

void Races::Marks::note(const simulator::WarpAccess& access, std::uint32_t lane, bool was_tested) {
  std::uint64_t stored = 0;
  std::memcpy(&stored, access.buffer.bytes + access.offsets[lane], std::min<std::size_t>(access.size, sizeof stored));
  is_ruled_out =
      !was_tested || access.also_reads || access.buffer.storage != Storage::global || value.value_or(stored) != stored;
  is_in_array |= access.offsets[lane] != 0;
  value = stored;
}

Races::Races(Dim3 block)
    : thread_bits_(std::bit_width(std::max<std::uint64_t>(block.count(), warp_size) - 1)),
      ordering_((block.count() + warp_size - 1) / warp_size) {}

std::uint32_t Races::add_instruction(const simulator::WarpAccess& access) {
  const simulator::Actor& actor = access.actor;
  if (actor.site >= instruction_at_.size()) instruction_at_.resize(actor.site + 1);
  std::uint16_t& index = instruction_at_[actor.site];

  const Instruction wanted{actor.site,
                           actor.sites.path_of(actor.site).routine->function,
                           actor.op.pc,
                           actor.op.strength,
                           access.kind,
                           actor.sites.is_trusted(actor.site),
                           actor.op.author == simulator::Author::learner};
  // A library has very many accesses, so once room is short those of a kind share an entry.
  if (wanted.is_trusted && !wanted.is_learners && instructions_.size() > max_instructions / 2) {
    const auto alike = std::ranges::find_if(instructions_, [&](const Instruction& other) {
      return other.is_trusted && !other.is_learners && other.strength == wanted.strength &&
             other.access == wanted.access;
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
  page.agreeing.clear();
  page.shift = shift;
}

Races::Cells& Races::cells_of(const simulator::WarpAccess& access, Instruction& instruction) {
  const std::pair key(access.buffer.storage == Storage::shared ? access.actor.block.seat : 0,
                      access.buffer.range.begin);
  if (instruction.cells == nullptr || instruction.key != key) instruction.cells = &buffers_[instruction.key = key];
  return *instruction.cells;
}

void Races::visit(const simulator::WarpAccess& access, const AccessTime& moment, Cells& cells) {
  cells.is_written |= access.kind == AccessKind::write;
  simulator::vectorised([&] { Visit(*this, access, moment).run(cells); });
}

void Races::check(const simulator::WarpAccess& access, Footing footing) {
  const simulator::Actor& actor = access.actor;
  if (actor.op.strength != Strength::plain) ordering_.exchange(access);
  Ordering::BlockState& block = ordering_.state(actor.block);
  const bool is_known = actor.site < instruction_at_.size() && instruction_at_[actor.site] != 0;
  const std::uint32_t instruction = is_known ? instruction_at_[actor.site] : add_instruction(access);
  if (instruction == 0 || block.clock >= max_clock || block.number >= max_threads >> thread_bits_) {
    is_complete_ = false;
    return;
  }
  block.has_stamped = true;
  const Ordering::WarpState& warp = block.warps[actor.warp];
  const Record first_lane{((block.number << thread_bits_) + actor.warp * warp_size) |
                          std::uint64_t{block.clock} << Record::clock_shift |
                          std::uint64_t{instruction} << Record::instruction_shift};
  const AccessTime moment{first_lane, block.barrier, warp.whole, warp.met != nullptr};
  Cells& cells = cells_of(access, instructions_[instruction]);
  if (const std::pair interval(block.number, block.barrier);
      access.buffer.storage == Storage::shared && std::exchange(cells.interval, interval) != interval) {
    // All that came before is behind every thread of the block.
    cells.waiting.clear();
    cells.is_contended = false;
  }
  // Until a buffer is contended, all writes to it were on fresh footing, which a footprint knows of.
  const bool has_footprint = access.buffer.id != 0;
  const bool reads = access.kind == AccessKind::read;
  cells.is_contended |= has_footprint ? footing != Footing::fresh || access.also_reads : !reads;
  if (!cells.is_contended) {
    cells.waiting.add(access, moment);
    // Nothing has tested these cells.
    if (!reads) instructions_[instruction].marks.is_ruled_out = true;
    if (cells.waiting.bytes() < least_waiting_bytes + 2 * access.buffer.range.size) return;
  }
  if (!cells.waiting.empty()) {
    cells.waiting.drain(
        access, [&](const simulator::WarpAccess& waited, const AccessTime& then) { visit(waited, then, cells); });
  }
  if (cells.is_contended) visit(access, moment, cells);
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
    // A store such as that of `a[i]++` computes its value, even if that comes out the same each time.
    const Instruction& load = first.access == AccessKind::read ? first : second;
    const Instruction& store = first.access == AccessKind::read ? second : first;
    const bool is_update = load.access != store.access && store.collides && load.function == store.function &&
                           ptx::may_feed(*load.function, load.pc, store.pc);
    const auto only_marks = [](const Instruction& one) { return one.access == AccessKind::read || one.marks.holds(); };
    if (only_marks(first) && only_marks(second) && !is_update) race.kind = RaceKind::marking;
    race.first.collides = first.collides;
    race.second.collides = second.collides;
  }
  return races;
}

}  // namespace warpstep::checks
