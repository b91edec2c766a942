// Lines of text that the desktop and WebAssembly must both give. This is compiled for each.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace warpstep::testing {

using LineSink = std::function<void(const std::string&)>;

/// A line for each approximate instruction. The GPU's table only bounds those, while it fixes every bit of the others.
void digest_approximations(const LineSink& give);

/// For every `stride`th launch of a recording, a line for each answer that its views show, as soon as that is known.
void digest_replays(const std::filesystem::path& recording, std::uint32_t stride, const LineSink& give);

}  // namespace warpstep::testing
