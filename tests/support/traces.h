// Reading what a run left.
#pragma once

#include "core/cells/shape.h"
#include "core/model/value.h"
#include "core/session/session.h"
#include "support/basics.h"

namespace warpstep::testing {

std::string output_of(const session::Trace& record);
/// In the form of a .gpu.txt file.
std::string transcript_of(const session::Trace& record);
/// Each as "kind:line".
std::vector<std::string> findings_of(const session::Trace& record);

/// The line that ends in `// comment`.
int line_marked(const std::filesystem::path& source, const std::string& comment);

/// These throw when there is none.
const Step& last_step_on(const session::Trace& record, int line);
const Region& region_named(const Step& step, std::string_view name);

/// What the window would first show of a buffer.
Layout guess_shape(const Step& step, const Region& buffer, const Steps& history = {});

}  // namespace warpstep::testing
