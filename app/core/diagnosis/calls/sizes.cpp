#include "core/diagnosis/calls/sizes.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error_codes/error_codes.h"

namespace warpstep::diagnosis {
namespace {

/// What the first sizeof in `text` is applied to.
std::string sizeof_operand(const std::string& text) {
  const std::size_t open = text.find('(', text.find("sizeof"));
  const std::size_t close = text.find(')', open);
  return close == std::string::npos ? "" : text.substr(open + 1, close - open - 1);
}

bool is_wrapped(std::int64_t meant, std::int64_t got) {
  return meant > INT32_MAX && meant != got && static_cast<std::uint32_t>(meant) == static_cast<std::uint32_t>(got);
}

Finding overflow_at(const Written& size, std::int64_t meant, std::int64_t got) {
  return {.kind = "size-overflow",
          .location = size.location,
          .message = fmt::format("`{}` should be {}, but it is worked out in 32 bits and overflows, to {}{}.",
                                 size.text, format_count(meant), got < 0 ? "-" : "", format_count(std::abs(got))),
          .fix =
              "Make the first factor a `size_t`, as in `(size_t)rows * columns * sizeof(float)`, and keep the result "
              "in one."};
}

}  // namespace

std::optional<Written> size_argument(const Evidence& evidence, const std::string& function, SourceLocation location) {
  if (function.find("2D") != std::string::npos || function.find("3D") != std::string::npos) return std::nullopt;
  const std::size_t index = function == "malloc"              ? 0
                            : function.starts_with("cudaMem") ? 2
                            : function == "cudaMallocPitch"   ? 2
                                                              : 1;
  const std::vector<std::string> arguments = call_arguments(evidence.sources, location, function);
  return index < arguments.size() ? std::optional(Written{arguments[index], location}) : std::nullopt;
}

std::string question_size(const Evidence& evidence, const Written& size, const std::string& verb,
                          const std::string& element, std::uint64_t element_size) {
  if (element_size <= 1) return "";
  const std::vector<Written> parts = with_definitions(evidence.sources, size);
  const auto with_sizeof =
      std::ranges::find_if(parts, [](const Written& part) { return part.text.find("sizeof") != std::string::npos; });
  if (with_sizeof != parts.end()) {
    const std::string operand = sizeof_operand(with_sizeof->text);
    const auto bytes = size_of(evidence.now(), operand);
    const bool is_type = size_of(Step(), operand).has_value();
    const Region* variable = find_variable(evidence.now(), operand);
    if (!bytes || (is_type ? *bytes >= element_size : variable == nullptr || variable->type->kind != TypeKind::pointer))
      return "";
    return fmt::format("On {}, `sizeof({})` is {}{}; did you mean a count times `sizeof({})`?",
                       evidence.line(with_sizeof->location), operand, *bytes,
                       is_type ? "" : ", the size of the pointer itself", element);
  }
  // A name that nothing here defines may hold bytes for all that is known, and so may a product with the element's
  // size.
  const auto may_be_bytes = [&](const Written& part) {
    const std::string factor = std::to_string(element_size);
    return part.text.ends_with("* " + factor) || part.text.ends_with("*" + factor) ||
           part.text.starts_with(factor + " *") || part.text.starts_with(factor + "*") ||
           part.text.find("yte") != std::string::npos;
  };
  if (std::ranges::any_of(parts, may_be_bytes)) return "";
  const bool is_sum = size.text.find_first_of("+-<") != std::string::npos && size.text.find("->") == std::string::npos;
  std::string line = evidence.line(size.location);
  line[0] = 'L';
  return fmt::format("{} {} `{}` bytes; did you mean `{} * sizeof({})`?", line, verb, size.text,
                     is_sum ? "(" + size.text + ")" : size.text, element);
}

std::string question_allocation(const Evidence& evidence, const Region& block) {
  const auto size = block.is_variable ? std::nullopt : size_argument(evidence, block.allocator, block.created);
  return size ? question_size(evidence, *size, "allocated", block.type->name, block.type->size) : "";
}

bool is_pitched(const Region& block) {
  return block.allocator == "cudaMallocPitch" || block.allocator == "cudaMalloc3D";
}

std::optional<std::string> advise_on_pitch(const Region& block) {
  if (!is_pitched(block)) return std::nullopt;
  return fmt::format(
      "`{}` pads each row to a pitch, which is in bytes. Find a row with `({}*)((char*)base + y * pitch)`, copy with "
      "`cudaMemcpy2D`, and guard both x and y.",
      block.allocator, block.type->name);
}

std::optional<Finding> explain_size_overflow(const Evidence& evidence, const Call& call) {
  const Step& step = evidence.now();
  const auto bytes = static_cast<std::int64_t>(call.bytes);
  std::optional<Finding> finding;
  // After a folded loop the variables have moved on.
  const auto size = step.kind == StepKind::loop || call.name == "cudaMallocPitch"
                        ? std::nullopt
                        : size_argument(evidence, call.name, call.location);
  if (size) {
    if (const auto meant = evaluate(evidence.sources, step, *size); meant && is_wrapped(*meant, bytes)) {
      finding = overflow_at(*size, *meant, bytes);
    }
    for (const Written& part : with_definitions(evidence.sources, *size)) {
      for (const std::string& name : names_in(part.text)) {
        const auto definition = definition_of(evidence.sources, name, part.location);
        const auto got = evaluate(evidence.sources, step, {name, part.location});
        const auto meant = definition ? evaluate(evidence.sources, step, *definition) : std::nullopt;
        if (got && meant && is_wrapped(*meant, *got)) finding = overflow_at(*definition, *meant, *got);
      }
    }
  }
  if (!finding && bytes < 0 && bytes > -(std::int64_t{1} << 40)) {
    finding = {.kind = "size-overflow",
               .location = call.location,
               .message = fmt::format("The size is -{}: a number went negative, or overflowed an `int`.",
                                      format_count(-bytes)),
               .fix = "Check the numbers that the size is made of, and work it out in `size_t`."};
  }
  if (!finding) return finding;
  const std::string outcome =
      fmt::format("`{}` is asked for {}{}", call.name, format_bytes(call.bytes),
                  call.status != 0 ? ", and returns " + error_codes::error_label(call.status) : "");
  finding->related.push_back({call.location, outcome});
  return finding;
}

}  // namespace warpstep::diagnosis
