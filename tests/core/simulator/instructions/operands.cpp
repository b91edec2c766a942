#include "core/simulator/instructions/operands.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

namespace warpstep::testing {
namespace {

using U64 = std::uint64_t;
/// The standard fixes this engine's output, but not that of its distributions or of std::shuffle.
using Random = std::mt19937_64;

constexpr U64 low_bits(U64 count) { return count >= 64 ? ~U64{0} : (U64{1} << count) - 1; }

struct Real {
  int exponent_bits;
  int fraction_bits;

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  U64 sign() const { return U64{1} << (exponent_bits + fraction_bits); }
  U64 infinity() const { return low_bits(exponent_bits) << fraction_bits; }
  /// Zero or infinity when out of range.
  U64 power(int exponent) const { return U64(std::clamp(exponent + bias(), 0, 2 * bias() + 1)) << fraction_bits; }
};

const Real* real_format(const std::string& kind) {
  static const std::map<std::string, Real> formats = {
      {"f16", {5, 10}}, {"bf16", {8, 7}}, {"f32", {8, 23}}, {"f64", {11, 52}}};
  const auto found = formats.find(kind);
  return found == formats.end() ? nullptr : &found->second;
}

/// The kind of each half of a pair of 16-bit values; otherwise empty.
std::string half_of(const std::string& kind) { return kind.ends_with("16x2") ? kind.substr(0, kind.size() - 2) : ""; }

/// The powers of two at which a floating-point or integer type runs out.
constexpr std::array limits = {-150, -149, -134, -133, -126, -25, -24, -17, -14, -10, -6,
                               7,    8,    9,    15,   16,   31,  32,  63,  64,  128};

/// Each limit, and the values just short of it that are ties, or nearly, in a narrower type.
std::vector<U64> conversion_edges(const Real& real) {
  std::vector<U64> edges;
  for (const int limit : limits) {
    const U64 power = real.power(limit);
    for (const int kept_bits : {3, 4, 8, 11, 24, 25, real.fraction_bits}) {
      if (power == 0 || kept_bits > real.fraction_bits) continue;
      const U64 tie = power - (U64{1} << (real.fraction_bits - kept_bits));
      for (const U64 edge : {tie - 1, tie, tie + 1}) edges.insert(edges.end(), {edge, edge | real.sign()});
    }
  }
  return edges;
}

std::vector<U64> real_edges(const Real& real) {
  const U64 one = real.power(0);
  const U64 normal = U64{1} << real.fraction_bits;
  const U64 half = normal / 2;
  const U64 infinity = real.infinity();
  std::vector<U64> edges;
  for (const U64 magnitude :
       {U64{0}, U64{1}, normal - 1, normal, normal + 1, real.power(-1), one - 2, one - 1, one, one + 1, one + half,
        real.power(1) + half / 2, real.power(31), infinity - 1, infinity, infinity + 1, infinity + half + 5}) {
    edges.insert(edges.end(), {magnitude, magnitude | real.sign()});
  }
  return edges;
}

std::vector<U64> edges_of(const std::string& kind) {
  if (const Real* real = real_format(kind)) return real_edges(*real);
  if (kind == "count") return {0, 1, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257, 0x80000000, 0xFFFFFFFF};
  if (kind == "lane") return {0, 1, 15, 16, 30, 31};
  if (kind == "offset") return {0, 1, 32, 33, 0x7FFFFFFF, 0x80000001, 0xFFFFFFFF};
  if (kind == "range") return {0, 31, 0x1000, 0x101F, 0x1800, 0x181F};
  if (!half_of(kind).empty()) {
    const std::vector<U64> halves = edges_of(half_of(kind));
    std::vector<U64> pairs = halves;
    for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] |= halves[(i + 7) % halves.size()] << 16U;
    return pairs;
  }
  const U64 width = width_of_kind(kind);
  std::vector<U64> edges = {0, 1, 2, 3, 0x5555'5555'5555'5555, ~U64{0}, ~U64{1}};
  for (const U64 bit : {U64{7}, U64{8}, U64{15}, U64{16}, U64{23}, U64{24}, U64{31}, U64{32}, U64{63}}) {
    if (bit < width) edges.insert(edges.end(), {low_bits(bit), low_bits(bit) + 1, ~low_bits(bit)});
  }
  for (U64& edge : edges) edge &= low_bits(width);
  return edges;
}

/// Bits that often end in a run of zeros or ones, which makes exact results, ties and carries common.
U64 with_run(Random& random, U64 width) {
  const U64 bits = random();
  const U64 run = low_bits(random() % (width + 1));
  return std::array{bits, bits, bits & ~run, bits | run}[random() % 4] & low_bits(width);
}

U64 random_real(Random& random, const Real& real) {
  const U64 pick = random() >> 40U;
  const int exponent = std::array{static_cast<int>(pick % 4) - 2, static_cast<int>(pick % 16) - 8,
                                  static_cast<int>(pick % (2 * real.bias() + 1)) - real.bias(),
                                  limits[pick % limits.size()] - 1}[random() % 4];
  const U64 sign = random() & real.sign();
  return sign | real.power(std::min(exponent, real.bias())) | with_run(random, real.fraction_bits);
}

U64 random_value(Random& random, const std::string& kind) {
  if (const Real* real = real_format(kind)) return random_real(random, *real);
  if (kind == "count") return random() % 70;
  if (kind == "lane") return random() % 32;
  if (kind == "offset") return (random() % 25 - 12) & low_bits(32);
  if (kind == "range") return random() & 0x1F1FU;
  if (!half_of(kind).empty()) {
    const U64 low = random_value(random, half_of(kind));
    return random_value(random, half_of(kind)) << 16U | low;
  }
  const U64 width = width_of_kind(kind);
  const U64 bits = with_run(random, width);
  const U64 small = bits >> (random() % width);
  return std::array{bits, bits, small, -small}[random() % 4] & low_bits(width);
}

/// Makes each warp's first operands all equal, nearly so, or drawn from a few.
void make_alike(std::vector<Case>& cases, Random& random) {
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const std::size_t lane = i % 32;
    const std::size_t from = std::array<U64, 4>{0, random() % 16 == 0 ? lane : 0, random() % 4, lane}[i / 32 % 4];
    cases[i].sources[0] = cases[i - lane + from].sources[0];
  }
}

}  // namespace

std::uint32_t width_of_kind(const std::string& kind) {
  if (kind == "none") return 0;
  if (kind == "pred" || kind == "vote") return 1;
  if (kind.ends_with("64")) return 64;
  if (kind.ends_with("16") || kind == "e4m3x2" || kind == "e5m2x2") return 16;
  return kind.ends_with('8') ? 8 : 32;
}

std::vector<Case> cases_for(const std::vector<std::string>& kinds) {
  Random random(kinds.size());
  std::vector<Case> cases(case_count);
  std::size_t combinations = 1;
  for (std::size_t operand = 0; operand < kinds.size(); ++operand) {
    std::vector<U64> edges = edges_of(kinds[operand]);
    if (const Real* real = real_format(kinds[0]); real != nullptr && kinds.size() == 1) {
      std::ranges::copy(conversion_edges(*real), std::back_inserter(edges));
    }
    const std::size_t stride = combinations;
    if (operand < 2) combinations *= edges.size();
    const std::size_t crossed =
        operand == 0 && kinds.size() > 1 ? combinations * edges_of(kinds[1]).size() : combinations;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      U64& value = cases[i].sources[operand];
      if (i >= crossed) {
        value = random_value(random, kinds[operand]);
      } else {
        value = edges[(operand < 2 ? i / stride : random()) % edges.size()];
      }
    }
  }
  for (std::size_t i = cases.size(); i > 1; --i) std::swap(cases[i - 1], cases[random() % i]);
  if (!kinds.empty() && (kinds[0].starts_with("alike") || kinds[0] == "vote")) make_alike(cases, random);
  return cases;
}

double real_value(const std::string& type, U64 bits) {
  const Real& real = *real_format(type);
  const U64 fraction = bits & low_bits(real.fraction_bits);
  const auto exponent = static_cast<int>((bits & real.infinity()) >> real.fraction_bits);
  const U64 units = fraction | (exponent != 0 ? U64{1} << real.fraction_bits : 0);
  double value = std::ldexp(static_cast<double>(units), std::max(exponent, 1) - real.bias() - real.fraction_bits);
  if ((bits & real.infinity()) == real.infinity()) value = fraction == 0 ? INFINITY : NAN;
  return (bits & real.sign()) != 0 ? -value : value;
}

}  // namespace warpstep::testing
