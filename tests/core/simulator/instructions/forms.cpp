#include "core/simulator/instructions/forms.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

#include "core/simulator/instructions/operands.h"

namespace warpstep::testing {
namespace {

using Words = std::vector<std::string>;

Words split(const std::string& text, char separator) {
  Words words;
  std::istringstream stream(text + separator);
  for (std::string word; std::getline(stream, word, separator);) words.push_back(word);
  return words;
}

/// "a<,.b>.c" gives "a.c" and "a.b.c".
Words expanded(const std::string& pattern) {
  const std::size_t open = pattern.find('<');
  if (open == std::string::npos) return {pattern};
  const std::size_t close = pattern.find('>');
  Words all;
  for (const std::string& choice : split(pattern.substr(open + 1, close - open - 1), ',')) {
    for (const std::string& rest : expanded(pattern.substr(close + 1))) {
      all.push_back(pattern.substr(0, open).append(choice).append(rest));
    }
  }
  return all;
}

struct List {
  std::vector<Form> forms;

  /// `kinds` has the result's and then the sources'. In it, T is the last modifier and D the one before; in `extra`'s
  /// PTX, # is T's width. A pattern without operands gets d, a, b and so on.
  void add(const std::string& pattern, const std::string& kinds, const Form& extra = {}) {
    for (const std::string& text : expanded(pattern)) {
      const Words modifiers = split(split(text, ' ')[0], '.');
      Form& form = forms.emplace_back(extra);
      for (const std::string& kind : split(kinds, ' ')) {
        form.sources.push_back(kind == "T" ? modifiers.back() : kind == "D" ? modifiers[modifiers.size() - 2] : kind);
      }
      form.result = form.sources.front();
      form.sources.erase(form.sources.begin());
      const bool has_operands = text.find(' ') != std::string::npos;
      form.instruction = has_operands ? text : text + std::string(" d, a, b, c, e", 2 + 3 * form.sources.size());
      for (std::string* ptx : {&form.before, &form.after}) {
        for (std::size_t at = ptx->find('#'); at != std::string::npos; at = ptx->find('#')) {
          ptx->replace(at, 1, std::to_string(width_of_kind(modifiers.back())));
        }
      }
    }
  }
};

std::string integer() { return ".<u16,u32,u64,s16,s32,s64>"; }
std::string rounded() { return ".<rn,rz,rm,rp>"; }
std::string whole() { return ".<rni,rzi,rmi,rpi>"; }
std::string half() { return ".<f16,f16x2>"; }
std::string brain() { return ".<bf16,bf16x2>"; }

void add_integer_arithmetic(List& list) {
  list.add("<add,sub,mul.lo,mul.hi,div,rem,min,max>" + integer(), "T T T");
  list.add("<add,sub>.sat.s32", "T T T");
  list.add("<add,min,max>.<u16x2,s16x2>", "T T T");
  list.add("<min,max>.relu.<s32,s16x2>", "T T T");
  list.add("<mad.lo,mad.hi,sad>" + integer(), "T T T T");
  list.add("mul.wide.<u16,s16>", "b32 T T");
  list.add("mul.wide.<u32,s32>", "b64 T T");
  list.add("mad.wide.<u16,s16>", "b32 T T b32");
  list.add("mad.wide.<u32,s32>", "b64 T T b64");
  list.add("mul24.<lo,hi>.<u32,s32>", "T T T");
  list.add("mad24.<lo,hi>.<u32,s32>", "T T T T");
  list.add("<mad,mad24>.hi.sat.s32", "T T T T");
  list.add("<abs,neg>.<s16,s32,s64>", "T T");
  list.add("<dp4a,dp2a.lo,dp2a.hi>.<u32,s32>.<u32,s32>", "b32 b32 b32 b32");
  list.add("v<add,sub,avrg,absdiff,min,max><2,4>.<u32.u32.u32,s32.s32.s32,u32.s32.u32,s32.u32.s32><,.sat,.add>",
           "b32 b32 b32 b32");
  list.add("vset<2,4>.<u32.u32,s32.s32>.<eq,ne,lt,le,gt,ge><,.add>", "b32 b32 b32 b32");

  // The flag goes in from e, and comes out in p, through instructions of the same family, and last of the other.
  const Form adding{.before = "selp.u32 x, 1, 0, e; add.cc.u32 x, x, -1;",
                    .after = "addc.u32 x, 0, 0; setp.ne.u32 p, x, 0;"};
  const Form subtracting{.before = "selp.u32 x, 1, 0, e; sub.cc.u32 x, 0, x;",
                         .after = "subc.u32 x, 0, 0; setp.ne.u32 p, x, 0;"};
  list.add("<add.cc,addc,addc.cc>.<u32,s32,u64,s64> d, a, b", "T T T T pred", adding);
  list.add("<sub.cc,subc,subc.cc>.<u32,s32,u64,s64> d, a, b", "T T T T pred", subtracting);
  list.add("<mad.lo.cc,mad.hi.cc,madc.lo,madc.hi,madc.lo.cc,madc.hi.cc>.<u32,s32,u64,s64> d, a, b, c", "T T T T pred",
           adding);
  list.add("subc.cc.u32 d, a, b", "b32 T T T pred", adding);
  list.add("addc.cc.u32 d, a, b", "b32 T T T pred", subtracting);
}

void add_bitwise(List& list) {
  list.add("<and,or,xor>.<b16,b32,b64>", "T T T");
  list.add("<not,cnot>.<b16,b32,b64>", "T T");
  list.add("<and,or,xor>.pred p, a, b", "none T T");
  list.add("<not,mov>.pred p, a", "none T");
  list.add("lop3.b32 d, a, b, c, <0x00,0x1E,0x80,0x96,0xCA,0xE8,0xFF>", "T T T T");
  list.add("lop3.<and,or>.b32 <d,_>|p, a, b, c, 0x80, e", "T T T T pred");
  list.add("shl.<b16,b32,b64>", "T T count");
  list.add("shr.<b16,b32,b64,u16,u32,u64,s16,s32,s64>", "T T count");
  list.add("shf.<l,r>.<clamp,wrap>.b32", "T T T count");
  list.add("<popc,clz>.<b32,b64>", "u32 T");
  list.add("bfind<,.shiftamt>.<u32,u64,s32,s64>", "u32 T");
  list.add("brev.<b32,b64>", "T T");
  list.add("bfe.<u32,u64,s32,s64>", "T T count count");
  list.add("bfi.<b32,b64>", "T T T count count");
  list.add("fns.b32", "T T lane offset");
  list.add("bmsk.<clamp,wrap>.b32", "T count count");
  list.add("szext.<clamp,wrap>.<u32,s32>", "T T count");
  list.add("prmt.b32<,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16>", "b32 b32 b32 b32");
  list.add("mov.<b16,b32,b64,u16,u32,u64,f32,f64>", "T T");
  list.add("mov.b32 d, {a, b}", "T b16 b16");
  list.add("mov.b64 d, {a, b}", "T b32 b32");
  list.add("mov.b64 d, {a, b, c, e}", "T b16 b16 b16 b16");
  for (const std::string parts : {"{d, _}", "{_, d}"}) {
    list.add("mov.b32 " + parts + ", a", "b16 T");
    list.add("mov.b64 " + parts + ", a", "b32 T");
  }
}

void add_float_arithmetic(List& list) {
  list.add("<add,sub,mul><,.rn,.rz,.rm,.rp><.f32,.ftz.f32,.sat.f32,.ftz.sat.f32,.f64>", "T T T");
  list.add("fma" + rounded() + "<.f32,.ftz.f32,.sat.f32,.ftz.sat.f32,.f64>", "T T T T");
  list.add("mad.<rn,rz>.<f32,ftz.sat.f32,f64>", "T T T T");
  list.add("div" + rounded() + ".<f32,ftz.f32,f64>", "T T T");
  list.add("<rcp,sqrt>" + rounded() + ".<f32,ftz.f32,f64>", "T T");
  list.add("<abs,neg>.<f32,ftz.f32,f64>", "T T");
  list.add("<min,max><,.ftz><,.NaN><,.xorsign.abs>.f32", "T T T");
  list.add("<min,max>.f64", "T T T");
  list.add("copysign.<f32,f64>", "T T T");
  list.add("testp.<finite,infinite,number,notanumber,normal,subnormal>.<f32,f64> p, a", "none T");
  list.add("add.<f32,f64> d, a, <0d3FB999999999999A,-2.5>", "T T");

  list.add("<add,sub,mul><,.rn,.ftz,.sat,.ftz.sat>" + half(), "T T T");
  list.add("<add,sub,mul><,.rn>" + brain(), "T T T");
  list.add("fma.rn<,.ftz><,.sat,.relu>" + half(), "T T T T");
  list.add("fma.rn<,.relu>" + brain(), "T T T T");
  list.add("<abs,neg>.<f16,f16x2,ftz.f16,ftz.f16x2,bf16,bf16x2>", "T T");
  list.add("<min,max><,.ftz><,.NaN><,.xorsign.abs>" + half(), "T T T");
  list.add("<min,max><,.NaN><,.xorsign.abs>" + brain(), "T T T");
}

double relative(double result, double exponent) { return std::abs(result) * std::exp2(exponent); }
double single_ulp(double result) { return std::exp2(std::max(std::logb(result), -126.0) - 23); }

void add_approximations(List& list) {
  const auto add = [&](const std::string& pattern, ErrorBound bound) { list.add(pattern, "T T", {.bound = bound}); };
  list.add("div.<approx,full><,.ftz>.f32", "T T T", {.bound = [](double, double r) { return 2 * single_ulp(r); }});
  add("rcp.approx<,.ftz>.f32", [](double, double r) { return single_ulp(r); });
  add("sqrt.approx<,.ftz>.f32", [](double, double r) { return relative(r, -23); });
  add("rsqrt.approx<,.ftz>.f32", [](double, double r) { return relative(r, -22.9); });
  add("ex2.approx<,.ftz>.f32", [](double, double r) { return 2 * single_ulp(r); });
  add("lg2.approx<,.ftz>.f32", [](double a, double r) { return relative(a > 0.5 && a < 2 ? 1 : r, -22); });
  add("tanh.approx.f32", [](double, double r) { return relative(r, -11); });
  add("<sin,cos>.approx<,.ftz>.f32", [](double a, double) {
    const double half_turns = std::abs(a) / std::numbers::pi;
    return half_turns <= 2 ? std::exp2(-20.5) : half_turns <= 100 ? std::exp2(-14.7) : 2;
  });
  add("tanh.approx" + half(), [](double, double) { return std::exp2(-10.987); });
  add("tanh.approx" + brain(), [](double, double) { return std::exp2(-8); });
  add("ex2.approx" + half(), [](double, double r) { return relative(std::max(r, std::exp2(-14)), -9.9); });
  add("ex2.approx.ftz" + brain(), [](double, double r) { return relative(r, -7); });
  // The manual gives these no bound. This is one unit in the last place that each keeps.
  add("<rcp,rsqrt>.approx.ftz.f64", [](double, double r) { return relative(r, -20); });
  add("rsqrt.approx.f64", [](double, double r) { return relative(r, -52); });
}

void add_comparisons(List& list) {
  const std::string ordered = ".<eq,ne,lt,le,gt,ge>";
  const std::string any = ".<eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan>";
  list.add("setp" + ordered + integer() + " p, a, b", "none T T");
  list.add("setp.<lo,ls,hi,hs>.<u16,u32,u64> p, a, b", "none T T");
  list.add("setp.<eq,ne>.<b16,b32,b64> p, a, b", "none T T");
  list.add("setp" + any + ".<f32,ftz.f32,f64,f16,bf16> p, a, b", "none T T");
  list.add("setp" + any + ".<f16x2,bf16x2> p|q, a, b", "none T T");
  list.add("setp.<eq,ltu>.<f32,ftz.f16x2> p|q, a, b", "none T T");
  list.add("setp.lt.<and,or,xor>.<s32,f64,f16x2,bf16x2> p|q, a, b, <c,!c>", "none T T pred");
  list.add("setp.lt.<and,or,xor>.<u64,ftz.f16,bf16> p, a, b, c", "none T T pred");
  list.add("set" + any + ".<f32.f32,f16.f16,bf16.bf16,f16x2.f16x2,bf16x2.bf16x2,u32.f16x2,u32.bf16x2>", "D T T");
  list.add("set.lt.<u32,s32,f32,f16,bf16>.<u16,u32,u64,s16,s32,s64,f64>", "D T T");
  list.add("set.<eq,ne,le,gt,ge>.<u32.u32,s32.s32>", "D T T");
  list.add("set.le.<u32,s32,f16,bf16,ftz.u32,ftz.f32>.f32", "D T T");
  list.add("set.le.<u16,s16,u32,s32>.<f16,bf16>", "D T T");
  list.add("set.eq.ftz.<u16.f16,f16.f16,s32.f16x2,f16x2.f16x2>", "D T T");
  list.add("set.gt.<and,or,xor>.<u32.s32,f32.f64,f16.f16,bf16x2.bf16x2> d, a, b, <c,!c>", "D T T pred");
  list.add("selp.<b16,b32,b64,u16,u32,u64,s16,s32,s64,f32,f64>", "T T T pred");
  list.add("slct.<b16,u32,s64,f32,f64>.<s32,f32>", "D D D T");
  list.add("slct.ftz.<b32,f64>.f32", "D D D T");
}

void add_conversions(List& list) {
  const std::string any_integer = ".<u8,u16,u32,u64,s8,s16,s32,s64>";
  list.add("cvt" + any_integer + any_integer, "D T");
  list.add("cvt.sat.<u8,u16,u32,u64>.<s8,s16,s32,s64>", "D T");
  list.add("cvt.sat.<s8.u8,s16.u16,s32.u32,s64.u64,s8.s16,u8.u16>", "D T");
  list.add("cvt.sat.<u8,s8,u16,s16>.<u32,u64>", "D T");
  list.add("cvt.sat.<s8.s32,s16.s32,s8.s64,s16.s64,s32.s64,s32.u64,u32.u64>", "D T");
  list.add("cvt.<u8,s8,u16,s16>.<u32,s64>", "b32 T");
  list.add("cvt.<s8,u16,s32>.<s8,u32,s16>", "b64 b32");
  list.add("cvt" + whole() + any_integer + ".<f16,f32,f64>", "D T");
  list.add("cvt" + whole() + integer() + ".bf16", "D T");
  list.add("cvt.rzi.<u8,s8>.bf16 byte, a", "D T", {.before = ".reg .b8 byte;", .after = "cvt.u16.u8 d, byte;"});
  list.add("cvt" + whole() + ".ftz" + integer() + ".f32", "D T");
  list.add("cvt.rni.sat.<u8,s32>.<f16,f32,f64>", "D T");
  list.add("cvt" + rounded() + ".<f16,f32,f64>" + any_integer, "D T");
  list.add("cvt" + rounded() + ".bf16" + integer(), "D T");
  list.add("cvt.rn.sat.<f16,f32,f64>.s32", "D T");
  list.add("cvt<,.rni,.rzi,.rmi,.rpi>.<f16.f16,bf16.bf16,f32.f32,ftz.f32.f32,f64.f64>", "D T");
  list.add("cvt<,.rni>.<sat.f16.f16,sat.f32.f32,ftz.sat.f32.f32,sat.f64.f64>", "D T");
  list.add("cvt" + rounded() + ".<f16.f32,f16.f64,bf16.f32,bf16.f64,f32.f64,f16.bf16,bf16.f16>", "D T");
  list.add("cvt" + rounded() + ".<ftz.f16.f32,ftz.bf16.f32,ftz.f32.f64,sat.f16.f32,sat.f16.f64,sat.f32.f64>", "D T");
  list.add("cvt.<f32.f16,f32.bf16,f64.f16,f64.bf16,f64.f32,ftz.f32.f16,ftz.f32.bf16,ftz.f64.f32>", "D T");
  list.add("cvt.sat.<f32.f16,f64.f16,f64.f32>", "D T");
  list.add("cvt.<rn,rz>.<relu,satfinite,relu.satfinite>.<f16,bf16>.f32", "D T");
  list.add("cvt.<rn,rz><,.relu><,.satfinite>.<f16x2,bf16x2>.f32", "D T T");
  list.add("cvt.<rna,rna.satfinite,rn,rz,rn.relu,rz.relu>.tf32.f32", "D T");
  list.add("cvt.rn.satfinite<,.relu>.<e4m3x2,e5m2x2>.f32", "D T T");
  list.add("cvt.rn.satfinite<,.relu>.<e4m3x2,e5m2x2>.f16x2", "D T");
  list.add("cvt.rn<,.relu>.f16x2.<e4m3x2,e5m2x2>", "D T");
  list.add("cvt.pack.sat.<u16,s16>.s32", "b32 T T");
  list.add("cvt.pack.sat.<u2,s2,u4,s4,u8,s8>.s32.b32", "T D D T");
}

void add_collectives(List& list) {
  list.add("shfl.sync.<up,down,bfly,idx>.b32 <d,d|p>, a, b, c, -1", "T T count range");
  list.add("vote.sync.<all,any,uni>.pred p, <a,!a>, <-1,tile>", "none vote");
  list.add("vote.sync.ballot.b32 d, <a,!a>, <-1,tile>", "T vote");
  for (const std::string width : {"32", "64"}) {
    list.add("match.any.sync.b" + width + " d, a, <-1,tile>", "b32 alike" + width);
    list.add("match.all.sync.b" + width + " <d,d|p>, a, <-1,tile>", "b32 alike" + width);
  }
  list.add("redux.sync.<add,min,max>.<u32,s32> d, a, <-1,tile>", "T alike32");
  list.add("redux.sync.<and,or,xor>.b32 d, a, <-1,tile>", "T alike32");
  list.add("activemask.b32", "T");
}

/// Memory starts as a. The result is what is left there, and p is whether atom returned a.
void add_atomic(List& list, const std::string& space, const std::string& opcode, const std::string& rest,
                const std::string& kinds) {
  const std::string in_space = space == "generic" ? "" : "." + space;
  const std::string address = "[" + space + "]";
  const bool returns = opcode == "atom";
  const std::string operands = (returns ? " d, " : " ") + address + (rest.starts_with("cas") ? ", b, c" : ", b");
  const std::string load = "ld" + in_space + ".b# d, " + address + ";";
  list.add(
      opcode + in_space + "." + rest + operands, kinds,
      {.before = "st" + in_space + ".b# " + address + ", a;", .after = (returns ? "setp.eq.b# p, d, a; " : "") + load});
}

void add_atomics(List& list) {
  for (const std::string space : {"global", "shared", "generic"}) {
    for (const std::string opcode : {"atom", "red"}) {
      add_atomic(list, space, opcode, "add.<u32,s32,u64,f32,f64,noftz.f16,noftz.f16x2,noftz.bf16,noftz.bf16x2>",
                 "T T T");
      if (space == "generic") continue;
      add_atomic(list, space, opcode, "<min,max>.<u32,s32,u64,s64>", "T T T");
      add_atomic(list, space, opcode, "<inc,dec>.u32", "T T T");
      add_atomic(list, space, opcode, "<and,or,xor>.<b32,b64>", "T T T");
    }
    add_atomic(list, space, "atom", "exch.<b32,b64>", "T T T");
    add_atomic(list, space, "atom", "cas.<b16,b32,b64>", "T T T T");
  }
}

}  // namespace

std::vector<Form> all_forms() {
  List list;
  for (const auto add : {add_integer_arithmetic, add_bitwise, add_float_arithmetic, add_approximations, add_comparisons,
                         add_conversions, add_collectives, add_atomics}) {
    add(list);
  }
  return list.forms;
}

}  // namespace warpstep::testing
