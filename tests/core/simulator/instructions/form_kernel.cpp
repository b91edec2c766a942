#include "core/simulator/instructions/form_kernel.h"

#include <algorithm>
#include <cstddef>
#include <sstream>

#include "core/simulator/instructions/operands.h"

namespace warpstep::testing {

std::string form_kernel(const Form& form, const std::string& name) {
  std::ostringstream ptx;
  ptx << ".entry " << name << "(.param .u64 cases) {\n"
      << ".reg .b64 at, global, shared, generic, result; .reg .b32 x, y, tile; .reg .pred p, q;\n"
      << ".shared .b64 cells[" << form_block_size << "];\n"
      << "mov.u32 x, %tid.x; mov.u32 y, %ctaid.x; mad.lo.u32 y, y, " << form_block_size << ", x;\n"
      << "ld.param.u64 at, [cases]; mad.wide.u32 at, y, " << sizeof(Case) << ", at;\n"
      << "add.u64 global, at, " << offsetof(Case, result) << ";\n"
      << "mov.u64 shared, cells; mad.wide.u32 shared, x, 8, shared; cvta.shared.u64 generic, shared;\n"
      << "and.b32 x, x, 24; shl.b32 tile, 0xFF, x; mov.pred p, 0; mov.pred q, 0;\n";

  for (std::size_t i = 0; i < form.sources.size(); ++i) {
    const char source = "abce"[i];
    const std::uint32_t width = width_of_kind(form.sources[i]);
    if (width == 1) {
      ptx << ".reg .pred " << source << "; ld.global.b32 x, [at+" << 8 * i << "]; setp.ne.b32 " << source
          << ", x, 0;\n";
    } else {
      const std::uint32_t held = std::max(width, 16U);
      ptx << ".reg .b" << held << ' ' << source << "; ld.global.b" << held << ' ' << source << ", [at+" << 8 * i
          << "];\n";
    }
  }

  const std::uint32_t held = std::max(width_of_kind(form.result), 16U);
  const std::uint32_t flags = form.result == "none" ? 0 : held % 64;
  ptx << ".reg .b" << held << " d; mov.b" << held << " d, 0;\n"
      << form.before << ' ' << form.instruction << "; " << form.after << '\n'
      << "cvt.u64.u" << held << " result, d;\n"
      << "@p xor.b64 result, result, " << (1ULL << flags) << "; @q xor.b64 result, result, " << (2ULL << flags) << ";\n"
      << "st.global.b64 [global], result; ret;\n}\n";
  return ptx.str();
}

}  // namespace warpstep::testing
