// The name under which a recording stores each field of the model. Never change one. A new field must be such that
// zero, false or empty is right for the recordings that lack it.
#pragma once

#include <magic_enum/magic_enum.hpp>

#include "core/model/launch_capture.h"
#include "core/model/traffic.h"
#include "core/recording/recording.h"

namespace warpstep::recording {

/// An enumerator is stored as its name, so none may be renamed. A test lists them all.
auto word_of(auto value) { return magic_enum::enum_name(value); }
inline std::string word_of(FindingKind kind) { return name_of(kind); }

/// What a field that is left out stands for.
template <class Enum>
inline constexpr Enum default_word{};
template <>
inline constexpr StepKind default_word<StepKind> = StepKind::line;

/// A later release may add to these without a new version, since a word that is not known can be read as the default.
template <class Enum>
constexpr bool is_open_ended = std::is_same_v<Enum, FindingKind> || std::is_same_v<Enum, Advice>;

/// Text that may be long and must be exact. It is stored as an entry of bytes; other text may be cut short.
struct Exact {
  std::string& text;
};

struct AnyField {
  template <class T>
  operator T() const;
};

template <class T, std::size_t... index>
constexpr bool takes(std::index_sequence<index...> /*fields*/) {
  return requires { T{(void(index), AnyField())...}; };
}

void each_field(auto& /*io*/) {}

void each_field(auto& io, const char* name, auto&& value, auto&&... rest) {
  io.field(name, value);
  each_field(io, rest...);
}

/// Takes a name and a field for all of a struct's fields but `unsaved`, and does not compile with any other number.
template <std::size_t unsaved = 0, class T>
void fields(auto& io, const T& /*whole*/, auto&&... pairs) {
  constexpr std::size_t count = sizeof...(pairs) / 2 + unsaved;
  static_assert(takes<T>(std::make_index_sequence<count>()) && !takes<T>(std::make_index_sequence<count + 1>()),
                "This struct has gained or lost a field. Tell recordings of it, in its `describe`.");
  each_field(io, pairs...);
}

// clang-format off
void describe(auto& io, SourceLocation& it) { fields(io, it, "file", it.file, "line", it.line); }
void describe(auto& io, AddressRange& it) { fields(io, it, "begin", it.begin, "size", it.size); }
void describe(auto& io, Dim3& it) { fields(io, it, "x", it.x, "y", it.y, "z", it.z); }
/// Its aliases and its path are of the machine that made it, and it can be parsed again.
void describe(auto& io, SourceFile& it) {
  fields<3>(io, it, "name", it.name, "compiled_name", it.compiled_name, "text", Exact{it.text});
}
/// All but the folder.
void describe(auto& io, Sources& it) { fields<1>(io, it, "files", it.files); }
void describe(auto& io, CompilerMessage& it) {
  fields(io, it, "severity", it.severity, "location", it.location, "text", it.text, "fix", it.fix);
}
void describe(auto& io, DeviceInfo& it) {
  fields(io, it, "kind", it.kind, "name", it.name, "max_threads_per_block", it.max_threads_per_block,
         "max_block", it.max_block, "max_grid", it.max_grid, "shared_per_block", it.shared_per_block,
         "concurrent_managed_access", it.concurrent_managed_access,
         "pageable_memory_access", it.pageable_memory_access);
}
void describe(auto& io, Member& it) { fields(io, it, "name", it.name, "type", it.type, "offset", it.offset); }
void describe(auto& io, Enumerator& it) { fields(io, it, "name", it.name, "value", it.value); }
void describe(auto& io, Type& it) {
  fields(io, it, "kind", it.kind, "name", it.name, "size", it.size, "target", it.target, "count", it.count,
         "members", it.members, "enumerators", it.enumerators);
}
void describe(auto& io, WrittenMask& it) { fields(io, it, "rest_written", it.rest_written, "bits", it.bits); }
/// A copy on the GPU is saved as pages.
void describe(auto& io, Contents& it) { fields<2>(io, it, "pages", it.pages, "mask", it.mask); }
void describe(auto& io, Region& it) {
  fields(io, it, "id", it.id, "space", it.space, "range", it.range, "name", it.name, "type", it.type,
         "is_variable", it.is_variable, "is_parameter", it.is_parameter, "is_temporary", it.is_temporary,
         "frame", it.frame, "life", it.life, "allocator", it.allocator, "stand_in", it.stand_in, "created", it.created,
         "ended", it.ended, "contents", it.contents);
}
void describe(auto& io, Work& it) {
  fields(io, it, "name", it.name, "launch", it.launch, "stream", it.stream, "location", it.location,
         "number", it.number);
}
void describe(auto& io, CallOrder& it) {
  fields(io, it, "stream", it.stream, "number", it.number, "awaited", it.awaited, "event", it.event,
         "thread", it.thread, "stream_kind", it.stream_kind, "action", it.action, "wait", it.wait, "from", it.from,
         "to", it.to, "is_in_graph", it.is_in_graph);
}
void describe(auto& io, StreamConflict& it) {
  fields(io, it, "earlier", it.earlier, "address", it.address, "earlier_access", it.earlier_access,
         "access", it.access);
}
void describe(auto& io, UnsetByte& it) { fields(io, it, "host", it.host, "device", it.device); }
void describe(auto& io, Rows& it) {
  fields(io, it, "width", it.width, "pitch", it.pitch, "count", it.count, "slice_pitch", it.slice_pitch,
         "slices", it.slices);
}
void describe(auto& io, Call& it) {
  fields(io, it, "name", it.name, "kind", it.kind, "status", it.status, "target", it.target, "source", it.source,
         "bytes", it.bytes, "target_rows", it.target_rows, "source_rows", it.source_rows, "direction", it.direction,
         "value", it.value, "is_flat", it.is_flat, "is_unchecked", it.is_unchecked, "stream", it.stream,
         "order", it.order, "symbol", it.symbol, "conflict", it.conflict, "unfinished", it.unfinished,
         "unset", it.unset, "location", it.location, "result_used", it.result_used);
}
void describe(auto& io, DeviceLine& it) { fields(io, it, "file", it.file, "line", it.line); }
void describe(auto& io, ThreadAt& it) {
  fields(io, it, "block", it.block, "thread", it.thread, "trace", it.trace, "location", it.location);
}
void describe(auto& io, DeviceVariable& it) {
  fields(io, it, "name", it.name, "element", it.element, "element_size", it.element_size, "extents", it.extents);
}
void describe(auto& io, MemoryPlace& it) {
  fields(io, it, "storage", it.storage, "address", it.address, "size", it.size, "holder", it.holder,
         "variable", it.variable);
}
void describe(auto& io, StrayAccess& it) {
  fields(io, it, "kind", it.kind, "access", it.access, "place", it.place, "by", it.by, "count", it.count,
         "fatal", it.fatal);
}
void describe(auto& io, RacingAccess& it) {
  fields(io, it, "by", it.by, "access", it.access, "is_atomic", it.is_atomic, "collides", it.collides);
}
void describe(auto& io, Race& it) {
  fields(io, it, "kind", it.kind, "place", it.place, "first", it.first, "second", it.second, "count", it.count,
         "within_warps", it.within_warps, "within_blocks", it.within_blocks);
}
void describe(auto& io, UnsetRead& it) {
  fields(io, it, "place", it.place, "by", it.by, "count", it.count, "is_copy", it.is_copy, "held_zero", it.held_zero,
         "use", it.use, "used_by", it.used_by);
}
void describe(auto& io, Divergence& it) {
  fields(io, it, "kind", it.kind, "waiting", it.waiting, "other", it.other, "arrived", it.arrived,
         "missing", it.missing);
}
void describe(auto& io, Coverage& it) {
  fields(io, it, "region", it.region, "bytes", it.bytes, "end", it.end, "first_gap", it.first_gap,
         "bytes_written", it.bytes_written);
}
/// Its observations are saved as findings.
void describe(auto& io, KernelRun& it) {
  fields<1>(io, it, "fault", it.fault, "faulted", it.faulted, "lacks_cooperation", it.lacks_cooperation,
         "ignores_block", it.ignores_block, "printed", it.printed, "strays", it.strays, "divergences", it.divergences,
         "races", it.races, "unset_reads", it.unset_reads, "coverage", it.coverage, "written", it.written,
         "unchecked", it.unchecked, "agreement", it.agreement);
}
void describe(auto& io, Reach& it) { fields(io, it, "range", it.range, "group", it.group, "access", it.access); }
void describe(auto& io, BlockIndex& it) {
  fields(io, it, "group_size", it.group_size, "blocks", it.blocks, "reaches", it.reaches);
}
void describe(auto& io, SymbolPlace& it) { fields(io, it, "name", Exact{it.name}, "address", it.address); }
void describe(auto& io, HeapImage::Block& it) { fields(io, it, "address", it.address, "bytes", it.bytes); }
void describe(auto& io, HeapImage& it) {
  fields(io, it, "blocks", it.blocks, "next", it.next, "capacity", it.capacity);
}
void describe(auto& io, LaunchSetting& it) {
  fields(io, it, "symbol", Exact{it.symbol}, "symbols", it.symbols, "statics", it.statics, "heap", it.heap,
         "mapped_chunks", it.mapped_chunks, "multiprocessors", it.multiprocessors, "is_cooperative", it.is_cooperative,
         "was_stopped", it.was_stopped, "coupling", it.coupling, "index", it.index, "stack_size", it.stack_size);
}
void describe(auto& io, CapturedBuffer& it) {
  fields(io, it, "id", it.id, "space", it.space, "range", it.range, "before", it.before, "gpu_after", it.gpu_after);
}
void describe(auto& io, LaunchCapture& it) {
  fields(io, it, "ptx", it.ptx, "setting", it.setting, "buffers", it.buffers);
}
void describe(auto& io, Requests& it) {
  fields(io, it, "count", it.count, "pieces", it.pieces, "ideal_pieces", it.ideal_pieces, "bytes", it.bytes);
}
void describe(auto& io, SpaceCounts& it) { fields(io, it, "by_use", it.by_use); }
void describe(auto& io, TrafficCounts& it) {
  fields(io, it, "global", it.global, "shared", it.shared, "instructions", it.instructions,
         "active_lanes", it.active_lanes);
}
void describe(auto& io, WarpRequest& it) {
  fields(io, it, "block", it.block, "warp", it.warp, "size", it.size, "lanes", it.lanes, "addresses", it.addresses);
}
void describe(auto& io, AccessCounts& it) {
  fields(io, it, "is_shared", it.is_shared, "use", it.use, "requests", it.requests, "worst", it.worst,
         "holder", it.holder, "variable", it.variable);
}
void describe(auto& io, TracedCounts& it) {
  fields(io, it, "trace", it.trace, "counts", it.counts, "accesses", it.accesses);
}
void describe(auto& io, Traffic& it) {
  fields(io, it, "symbol", Exact{it.symbol}, "static_shared_bytes", it.static_shared_bytes, "places", it.places,
         "bytes_read", it.bytes_read, "bytes_written", it.bytes_written, "is_whole", it.is_whole);
}
void describe(auto& io, Argument& it) { fields(io, it, "name", it.name, "bytes", it.bytes); }
void describe(auto& io, LaunchShape& it) {
  fields(io, it, "grid", it.grid, "block", it.block, "shared_bytes", it.shared_bytes,
         "shared_allowed", it.shared_allowed, "launch_bound", it.launch_bound);
}
void describe(auto& io, Launch& it) {
  fields(io, it, "number", it.number, "kernel", it.kernel, "host_function", it.host_function, "shape", it.shape,
         "status", it.status, "arguments", it.arguments, "first_line", it.first_line, "last_line", it.last_line,
         "run", it.run, "location", it.location, "definition", it.definition, "capture", it.capture,
         "traffic", it.traffic);
}
void describe(auto& io, Frame& it) { fields(io, it, "id", it.id, "function", it.function, "location", it.location); }
void describe(auto& io, EarlyAccess& it) {
  fields(io, it, "address", it.address, "access", it.access, "work", it.work, "work_writes", it.work_writes,
         "fatal", it.fatal, "instruction", it.instruction, "location", it.location);
}
void describe(auto& io, UnsetHostRead& it) {
  fields(io, it, "byte", it.byte, "source", it.source, "copied", it.copied, "location", it.location);
}
void describe(auto& io, HostOverrun& it) {
  fields(io, it, "call", it.call, "range", it.range, "access", it.access, "is_flat", it.is_flat, "buffer", it.buffer,
         "location", it.location);
}
void describe(auto& io, ErrorState& it) {
  fields(io, it, "pending", it.pending, "sticky", it.sticky, "pending_since", it.pending_since,
         "pending_seen", it.pending_seen, "sticky_since", it.sticky_since);
}
void describe(auto& io, Crash& it) { fields(io, it, "signal", it.signal, "address", it.address, "inside", it.inside); }
void describe(auto& io, Step& it) {
  fields(io, it, "kind", it.kind, "location", it.location, "last_line", it.last_line, "function", it.function,
         "next", it.next, "frames", it.frames, "regions", it.regions, "dead_stack", it.dead_stack, "calls", it.calls,
         "launches", it.launches, "finished", it.finished, "in_flight", it.in_flight,
         "early_accesses", it.early_accesses, "unset_reads", it.unset_reads, "overruns", it.overruns,
         "errors", it.errors, "output", Exact{it.output}, "crash", it.crash, "exit_code", it.exit_code,
         "stop_reason", it.stop_reason, "is_unsupported", it.is_unsupported);
}
void describe(auto& io, Related& it) {
  fields(io, it, "location", it.location, "note", it.note, "step", it.step, "kind", it.kind);
}
void describe(auto& io, SourceRange& it) {
  fields(io, it, "begin", it.begin, "column", it.column, "end_line", it.end_line, "end_column", it.end_column);
}
void describe(auto& io, Numbers& it) {
  fields(io, it, "count", it.count, "asked", it.asked, "limit", it.limit, "status", it.status);
}
void describe(auto& io, MarkedBytes& it) { fields(io, it, "region", it.region, "offset", it.offset, "size", it.size); }
/// Its detail has become part of its message.
void describe(auto& io, Finding& it) {
  fields<1>(io, it, "kind", it.kind, "severity", it.severity, "location", it.location, "message", it.message,
         "fix", it.fix, "related", it.related, "step", it.step, "regions", it.regions, "cells", it.cells,
         "range", it.range, "advice", it.advice, "numbers", it.numbers);
}
void describe(auto& io, course::Choice& it) { fields(io, it, "text", it.text, "why", it.why, "is_right", it.is_right); }
void describe(auto& io, course::Question& it) { fields(io, it, "text", it.text, "choices", it.choices); }
/// All but its line in lesson.toml.
void describe(auto& io, course::Note& it) {
  fields<1>(io, it, "at", it.at, "kind", it.kind, "visit", it.visit, "text", it.text, "quotes_values", it.quotes_values,
         "question", it.question, "buffer", it.buffer, "view", it.view);
}
/// The rest is for checking the lesson, or names its other files.
void describe(auto& io, course::Variant& it) {
  fields<5>(io, it, "id", it.id, "label", it.label, "profile", it.profile, "notes", it.notes);
}
/// The rest needs the lesson's folder, and its exercise holds the solution.
void describe(auto& io, course::Lesson& it) {
  fields<5>(io, it, "title", it.title, "summary", it.summary, "variants", it.variants, "chapter", it.chapter,
         "goal", it.goal);
}
/// Steps and types are entries.
void describe(auto& io, Recording& it) {
  fields<2>(io, it, "sources", it.sources, "messages", it.messages, "findings", it.findings, "device", it.device,
         "device_kind", it.device_kind, "profile", it.profile, "counts_traffic", it.counts_traffic,
         "error_output", it.error_output, "lesson", it.lesson);
}
// clang-format on

}  // namespace warpstep::recording
