// Matrices that the program keeps in one layout, and cuBLAS reads in another. Every access is legal, so the sign is a
// product that the program computes for itself, or else the way in which it declares, indexes and prints its arrays.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/diagnosis/calls/host_matrices.h"
#include "core/diagnosis/calls/products.h"
#include "core/diagnosis/run_check.h"

namespace warpstep::diagnosis {
namespace {

using libraries::Routine;
using syntax::Printing;

constexpr std::size_t max_followed_products = 16;

/// One matrix or vector of a product.
struct Factor {
  Factor(const Evidence& evidence, const libraries::Operand& operand) : operand(operand) {
    const Region* region = evidence.now().region_at(operand.address);
    if (region == nullptr) return;
    block = *region;
    if (const Region* original = host_original(evidence, block)) host = {evidence, *original};
  }

  std::string name() const { return block_name(host.region.name.empty() ? block : host.region); }
  bool is_square() const { return operand.axis(0).count == operand.axis(1).count; }
  /// The host's rows have an element for each of cuBLAS's columns.
  bool is_row_major() const { return host.has_other_rows(operand, operand.axis(1).count); }

  libraries::Operand operand;
  Region block;
  HostMatrix host;
};

struct FollowedProduct {
  Call call;
  std::size_t step = 0;
  Factor first;
  Factor second;
  Factor result;  ///< Its host side is what it is first copied to.
  std::optional<Products> products;
  std::set<RegionId> results;

  /// What the program has computed for itself.
  struct Reference {
    MatrixLayouts layouts;
    std::string name;
    SourceLocation created;
  };
  std::optional<Reference> reference;
  bool is_confirmed = false;

  bool is_gemm() const { return call.library->routine == Routine::gemm; }
  Finding warn(std::string message) const {
    Finding finding{.kind = FindingKind::wrong_stride,
                    .severity = Severity::warning,
                    .location = call.location,
                    .message = std::move(message),
                    .step = step};
    finding.regions.assign(results.begin(), results.end());
    return finding;
  }
};

std::optional<Finding> explain_reference(const Evidence& evidence, const FollowedProduct& followed, bool has_failed) {
  if (!followed.reference || !followed.products) return std::nullopt;
  const auto& [layouts, name, created] = *followed.reference;
  const MatrixLayouts called = followed.products->as_called();
  const bool is_transpose = layouts == MatrixLayouts{called.is_a_by_rows, called.is_b_by_rows, true};
  // The program may know that, and read it the other way.
  if (is_transpose && !has_failed) return std::nullopt;
  const Factor& misread = layouts.is_a_by_rows != called.is_a_by_rows ? followed.first : followed.second;
  const auto describe = [&]() -> std::string {
    if (is_transpose) return fmt::format("writes its result column by column, so that is the transpose of {}", name);
    if (layouts.is_c_by_rows && !misread.operand.is_transposed)
      return fmt::format("reads {} column by column, but the program's own product in {} reads it row by row",
                         misread.name(), name);
    return misread.operand.is_transposed
               ? fmt::format("transposes {}, but the program's own product in {} does not", misread.name(), name)
               : fmt::format("does not transpose {}, but the program's own product in {} does", misread.name(), name);
  };
  Finding finding = followed.warn(fmt::format("`{}` {}.", followed.call.name, describe()));
  if (!is_transpose) finding.detail = " So the two results differ.";
  finding.related = {{created, "the program keeps its own product here"}};
  advise_on_layouts(evidence, followed.call, layouts, finding);
  return finding;
}

std::optional<Finding> explain_other_rows(const Evidence& evidence, const FollowedProduct& followed) {
  const std::array all = {&followed.first, &followed.second, &followed.result};
  const auto found = std::ranges::find_if(all, &Factor::is_row_major);
  if (found == all.end()) return std::nullopt;
  const Factor& factor = **found;
  Finding finding = followed.warn(
      fmt::format("The program keeps {} row by row, with {} in each, but `{}` {} it column by column, with {} in each.",
                  factor.name(), counted(factor.operand.axis(1).count, "element"), followed.call.name,
                  factor.operand.is_written ? "writes" : "reads", factor.operand.axis(1).stride));
  finding.detail = " So its elements are in the wrong places.";
  finding.related = {{factor.host.region.created, "it comes from here"}};
  // One that is transposed is row-major already. The others are taken to be too, unless the code says otherwise.
  const auto is_by_rows = [](const Factor& one) {
    if (one.operand.is_transposed) return !one.is_row_major();
    return one.is_square() || !one.host.row_lengths.contains(one.operand.axis(1).stride);
  };
  advise_on_layouts(evidence, followed.call, {is_by_rows(followed.first), is_by_rows(followed.second)}, finding);
  return finding;
}

/// Square matrices fit either way. Whoever knows of the layout passes them in the other order, or transposed.
std::optional<Finding> explain_plain_order(const Evidence& evidence, const FollowedProduct& followed) {
  const Factor& first = followed.first;
  const Factor& second = followed.second;
  const std::set<Printing> printings = {first.host.printing, second.host.printing, followed.result.host.printing};
  const bool is_declared = first.host.is_array_of_arrays && (second.host.is_array_of_arrays || !followed.is_gemm());
  const bool is_in_order = !followed.is_gemm() || (second.is_square() && first.block.id < second.block.id &&
                                                   first.host.region.created <= second.host.region.created);
  if (!followed.products || followed.products->as_called() != MatrixLayouts{false, false, false} ||
      !followed.products->differs({}) || !first.is_square() || !is_in_order ||
      printings.contains(Printing::across_memory) || !(is_declared || printings.contains(Printing::along_memory)))
    return std::nullopt;
  Finding finding = followed.warn(
      followed.is_gemm() ? fmt::format("{} and {} are row-major, but cuBLAS reads matrices as column-major.",
                                       first.name(), second.name())
                         : fmt::format("{} is row-major, but cuBLAS reads matrices as column-major.", first.name()));
  finding.detail = followed.is_gemm()
                       ? fmt::format(" So `{0}` gives the product in the other order: {2} × {1}, and not {1} × {2}.",
                                     followed.call.name, first.name(), second.name())
                       : fmt::format(" So `{}` multiplies by its transpose.", followed.call.name);
  if (is_declared) finding.related = {{first.host.region.created, "an array of arrays is stored row by row"}};
  advise_on_layouts(evidence, followed.call, {}, finding);
  return finding;
}

class MatrixLayoutCheck : public RunCheck {
  std::vector<Finding> examine(const Evidence& evidence, std::span<Finding> known) override {
    for (const Call& call : evidence.now().calls) {
      if (call.status == 0) follow(evidence, call);
    }
    for (FollowedProduct& followed : followed_) look_for_reference(evidence.now(), followed);
    if (!evidence.now().is_last()) return {};
    const bool has_failed = std::ranges::count(known, FindingKind::wrong_result, &Finding::kind) != 0;
    std::vector<Finding> found;
    for (const FollowedProduct& followed : followed_) {
      if (followed.is_confirmed || std::ranges::count(known, followed.call.location, &Finding::location) != 0) continue;
      std::optional<Finding> finding = explain_reference(evidence, followed, has_failed);
      if (!followed.reference) finding = explain_other_rows(evidence, followed);
      if (!followed.reference && !finding) finding = explain_plain_order(evidence, followed);
      if (!finding) continue;
      finding->range = syntax::range_at(evidence.sources, followed.call.location, followed.call.name);
      for (Finding& symptom : known) {
        const bool is_its_result =
            std::ranges::find_first_of(symptom.regions, followed.results) != symptom.regions.end();
        if (symptom.kind == FindingKind::wrong_result && is_its_result) take_advice(symptom, *finding);
      }
      found.push_back(*std::move(finding));
    }
    return found;
  }

  void follow(const Evidence& evidence, const Call& call) {
    if (call.kind == CallKind::copy && !followed_.empty()) follow_copy(evidence, call);
    if (!call.library) return;
    const libraries::Details& details = *call.library;
    for (const libraries::Use& use : details.uses) {
      const Region* block = use.written.size != 0 ? evidence.now().region_at(use.block.begin) : nullptr;
      if (block != nullptr) library_results_.insert(block->id);
    }
    const auto is_same_line = [&](const FollowedProduct& other) { return other.call.location == call.location; };
    if ((details.routine != Routine::gemm && details.routine != Routine::gemv) || details.operands.size() != 5 ||
        details.uses.empty() || followed_.size() == max_followed_products ||
        std::ranges::any_of(followed_, is_same_line))
      return;
    followed_.push_back({call, evidence.steps.size() - 1, Factor(evidence, details.operands[1]),
                         Factor(evidence, details.operands[2]), Factor(evidence, details.operands[4]),
                         Products::of(evidence, call)});
    followed_.back().results = {followed_.back().result.block.id};
  }

  void follow_copy(const Evidence& evidence, const Call& copy) {
    const Region* from = evidence.now().region_at(copy.source);
    const Region* to = evidence.now().region_at(copy.target);
    if (from == nullptr || to == nullptr || !library_results_.contains(from->id)) return;
    library_results_.insert(to->id);
    for (FollowedProduct& followed : followed_) {
      if (!followed.results.contains(from->id)) continue;
      if (followed.results.size() == 1 && !is_device_only(to->space)) followed.result.host = {evidence, *to};
      followed.results.insert(to->id);
    }
  }

  void look_for_reference(const Step& step, FollowedProduct& followed) const {
    if (!followed.products || followed.is_confirmed) return;
    for (const Region& region : step.regions) {
      // One factor may be the identity.
      const auto is_factor = [&](const Factor& one) {
        return region.id == one.block.id || region.id == one.host.region.id;
      };
      if (!region.contents || library_results_.contains(region.id) || is_factor(followed.first) ||
          is_factor(followed.second))
        continue;
      const auto layouts = followed.products->found_in(region);
      followed.is_confirmed |= layouts == followed.products->as_called();
      if (layouts && (!followed.reference || followed.reference->layouts != *layouts))
        followed.reference = {*layouts, block_name(region), region.created};
    }
  }

  std::vector<FollowedProduct> followed_;
  std::set<RegionId> library_results_;  ///< With their copies.
};

}  // namespace

std::unique_ptr<RunCheck> follow_matrix_layouts() { return std::make_unique<MatrixLayoutCheck>(); }

}  // namespace warpstep::diagnosis
