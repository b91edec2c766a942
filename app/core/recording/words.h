// The word that a recording stores for each enumerator. Never change one, nor which comes first: that is the default.
#pragma once

#include <array>
#include <string_view>

#include "core/model/finding.h"
#include "core/model/launch_capture.h"
#include "core/model/step.h"
#include "core/model/traffic.h"

namespace warpstep::recording {

template <class T>
using Word = std::pair<T, std::string_view>;

/// Both g++ and clang spell a value that has no name as a cast.
template <auto value>
constexpr bool is_enumerator() {
  return std::string_view(__PRETTY_FUNCTION__).find("= (") == std::string_view::npos;
}

template <class T, std::size_t count>
constexpr std::array<Word<T>, count> listed(Word<T> (&&words)[count]) {
  static_assert(is_enumerator<static_cast<T>(count - 1)>() && !is_enumerator<static_cast<T>(count)>(),
                "Each enumerator needs a word. A new one also needs a new format_version.");
  return std::to_array(words);
}

// clang-format off
constexpr auto words_of(AccessKind /*any*/) {
  using enum AccessKind;
  return listed<AccessKind>({{read, "read"}, {write, "write"}});
}
constexpr auto words_of(Agreement /*any*/) {
  using enum Agreement;
  return listed<Agreement>({{unknown, "unknown"}, {same, "same"}, {different, "different"}});
}
constexpr auto words_of(CallKind /*any*/) {
  using enum CallKind;
  return listed<CallKind>({{other, "other"}, {allocate, "allocate"}, {release, "release"}, {copy, "copy"},
      {fill, "fill"}, {launch, "launch"}, {wait, "wait"}, {read_error, "read_error"}});
}
constexpr auto words_of(Coupling /*any*/) {
  using enum Coupling;
  return listed<Coupling>({{none, "none"}, {earlier_blocks, "earlier_blocks"}, {all_blocks, "all_blocks"}});
}
constexpr auto words_of(DeviceKind /*any*/) {
  using enum DeviceKind;
  return listed<DeviceKind>({{simulator, "simulator"}, {gpu, "gpu"}});
}
constexpr auto words_of(DivergenceKind /*any*/) {
  using enum DivergenceKind;
  return listed<DivergenceKind>({{exited, "exited"}, {other_barrier, "other_barrier"}, {not_in_mask, "not_in_mask"},
      {absent_lanes, "absent_lanes"}, {deadlock, "deadlock"}});
}
constexpr auto words_of(HostWait /*any*/) {
  using enum HostWait;
  return listed<HostWait>({{none, "none"}, {stream, "stream"}, {event, "event"}, {device, "device"}});
}
constexpr auto words_of(Life /*any*/) {
  using enum Life;
  return listed<Life>({{live, "live"}, {freed, "freed"}, {leaked, "leaked"}});
}
constexpr auto words_of(MemoryUse /*any*/) {
  using enum MemoryUse;
  return listed<MemoryUse>({{load, "load"}, {store, "store"}, {atomic, "atomic"}});
}
constexpr auto words_of(Profile /*any*/) {
  using enum Profile;
  return listed<Profile>({{standard, "standard"}, {windows, "windows"}});
}
constexpr auto words_of(RaceKind /*any*/) {
  using enum RaceKind;
  return listed<RaceKind>({{unordered, "unordered"}, {lockstep, "lockstep"}, {marking, "marking"},
      {unfenced, "unfenced"}});
}
constexpr auto words_of(Severity /*any*/) {
  using enum Severity;
  return listed<Severity>({{error, "error"}, {warning, "warning"}, {note, "note"}});
}
constexpr auto words_of(Space /*any*/) {
  using enum Space;
  return listed<Space>({{stack, "stack"}, {global, "global"}, {heap, "heap"}, {pinned, "pinned"}, {managed, "managed"},
      {device, "device"}, {constant, "constant"}, {parameter, "parameter"}, {shared, "shared"}});
}
constexpr auto words_of(StepKind /*any*/) {
  using enum StepKind;
  return listed<StepKind>({{line, "line"}, {start, "start"}, {loop, "loop"}, {kernel, "kernel"}, {crash, "crash"},
      {exit, "exit"}, {stopped, "stopped"}});
}
constexpr auto words_of(Storage /*any*/) {
  using enum Storage;
  return listed<Storage>({{global, "global"}, {heap, "heap"}, {shared, "shared"}, {local, "local"}, {lane, "lane"}});
}
constexpr auto words_of(StrayKind /*any*/) {
  using enum StrayKind;
  return listed<StrayKind>({{outside, "outside"}, {misaligned, "misaligned"}, {freed, "freed"},
      {bad_free, "bad_free"}, {own_atomic, "own_atomic"}});
}
constexpr auto words_of(StreamAction /*any*/) {
  using enum StreamAction;
  return listed<StreamAction>({{none, "none"}, {create_stream, "create_stream"}, {create_event, "create_event"},
      {work, "work"}, {host_function, "host_function"}, {record, "record"}, {await_event, "await_event"}});
}
constexpr auto words_of(StreamKind /*any*/) {
  using enum StreamKind;
  return listed<StreamKind>({{legacy, "legacy"}, {blocking, "blocking"}, {non_blocking, "non_blocking"},
      {per_thread, "per_thread"}});
}
constexpr auto words_of(TypeKind /*any*/) {
  using enum TypeKind;
  return listed<TypeKind>({{opaque, "opaque"}, {boolean, "boolean"}, {character, "character"},
      {signed_integer, "signed_integer"}, {unsigned_integer, "unsigned_integer"}, {floating, "floating"},
      {enumeration, "enumeration"}, {pointer, "pointer"}, {reference, "reference"}, {array, "array"},
      {record, "record"}, {container, "container"}});
}
constexpr auto words_of(UnsetUse /*any*/) {
  using enum UnsetUse;
  return listed<UnsetUse>({{result, "result"}, {branch, "branch"}, {address, "address"}, {printed, "printed"}});
}
// clang-format on

}  // namespace warpstep::recording
