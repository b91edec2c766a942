// Questions about source text, with no compiler and no run.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/syntax/evaluate.h"

namespace warpstep::syntax {
namespace {

/// What is given to the call of `probe` on the last line of `code`.
std::optional<std::int64_t> probed(const std::string& code, const std::string& header = "") {
  const Sources sources{.files = {{.text = code}, {.text = header}}};
  const int line = static_cast<int>(std::ranges::count(code, '\n')) + 1;
  const std::vector<Expression> arguments = call_arguments(sources, {0, line}, "probe");
  return arguments.empty() ? std::nullopt : evaluate(sources, Step(), arguments[0]);
}

std::string repeated(std::string_view piece, std::size_t count) {
  std::string all;
  while (count-- > 0) all += piece;
  return all;
}

TEST(Syntax, EachFormOfInitialiserGivesTheValue) {
  for (const std::string form : {"int b = n / 4", "int b{n / 4}", "int b(n / 4)", "int b = {n / 4}", "int a = 1, b(q)",
                                 "auto b = static_cast<int>((long)n / int(4))", "int b; b = (n) - (q) * 3"})
    EXPECT_EQ(probed("const int n = 100, q(25);\nvoid f() { " + form + "; probe(b); }"), 25) << form;
}

TEST(Syntax, ANameMeansWhatIsInScope) {
  EXPECT_EQ(probed("int n = 1; void g() { int n = 2; } void f() { { int n = 3; } probe(n); int n = 4; }"), 1);
  EXPECT_EQ(probed("int n = 1; void f() { int n = 2; n = 5; /* n = 6; */ puts(\"n = 7;\"); probe(n); }"), 5);
  EXPECT_EQ(probed("int n = 1; void f(int n) { probe(n); } void g() { f(8); }"), 8);
  EXPECT_EQ(probed("void f(bool b) { int n = 1; if (b) n = 2; probe(n); }"), std::nullopt);
}

TEST(Syntax, ConstantsComeFromEnumsMacrosFunctionsAndHeaders) {
  EXPECT_EQ(probed("enum { a = 4, b, c };\nvoid f() { probe(c << 1'0); }"), 6144);
  EXPECT_EQ(
      probed("#define UP(a, b) ((a)+(b)-1) /* up */ \\\n / (b)\nvoid f() { probe(UP(N, 256)); }", "#define N 1000"), 4);
  EXPECT_EQ(
      probed("void f() { probe(up(n, 8)); }", "const int n{9};\nint up(int a, int b) { return (a + b - 1) / b; }"), 2);
  EXPECT_EQ(probed("typedef double real;\n#define T real\nvoid f() { probe(sizeof(T) + sizeof(long int)); }"), 16);
  EXPECT_EQ(probed("#define N 1\n#undef N\nconst int N = 2;\nvoid f() { probe(N); }"), 2);
}

TEST(Syntax, AProductInAMacroIsNoDeclarationOfAPointer) {
  EXPECT_EQ(probed("const int w = 3, h = 5;\n#define AREA w * h\nint x = probe(AREA);"), 15);
}

TEST(Syntax, DefinitionsAreFollowedThroughMembersAndFunctions) {
  for (const std::string size : {"image->b", "own.b", "own.get()", "worked_out(3)"}) {
    const Sources sources{.files = {{.text = "struct S { int b; S(int n) : b(n * 77) {} int get() { return b; } };\n"
                                             "int worked_out(int n) { int all = n; all *= 77; return all; }\n"
                                             "void f(S* image, S own, int b) { probe(" +
                                             size + "); }"}}};
    const auto parts = with_definitions(sources, call_arguments(sources, {0, 3}, "probe").at(0));
    EXPECT_TRUE(std::ranges::any_of(parts, [](const Expression& part) { return part.text().ends_with("77"); })) << size;
  }
}

TEST(Syntax, OnlyTheBranchThatIsCompiledDefines) {
  const std::string code =
      "#ifdef BIG\n#define N 9\n#elif LEVEL > 1\n#define N 5\n#else\n#define N 1\n#endif\nint x = probe(N);";
  EXPECT_EQ(probed(code), 1);
  EXPECT_EQ(probed(code, "#define LEVEL 2\n"), 5);
  EXPECT_EQ(probed(code, "#ifndef GUARD\n#define GUARD\n#define BIG\n#endif\n"), 9);
}

TEST(Syntax, ACallIsFoundInMacrosAndOverSeveralLines) {
  const Sources sources{.files = {{.text = "\xEF\xBB\xBF#define CHECK(x) if ((x) != 0) report(#x, x)\r\n"
                                           "void f() { // caf\xE9\r\n"
                                           "  CHECK(cudaMalloc(&p,\r\n"
                                           "     n /* floats */ *\r\n"
                                           "     4));\r\n"
                                           "  k<float> << <g, b >> > (p);\r\n"
                                           "}"}}};
  for (const int line : {3, 4, 5}) EXPECT_EQ(call_arguments(sources, {0, line}, "cudaMalloc").at(1).text(), "n * 4");
  EXPECT_EQ(call_arguments(sources, {0, 3}, "cudaMalloc").at(1).range, (SourceRange{{0, 4}, 6, 5, 7}));
  EXPECT_EQ(call_arguments(sources, {0, 6}, "<<<").at(1).text(), "b");
  EXPECT_EQ(range_at(sources, {0, 3}, "cudaMalloc").column, 9);
}

TEST(Syntax, CodeThatDoesNotParseSpoilsOnlyItself) {
  EXPECT_EQ(probed("void f() { float** rows = new float* [8](); int n = 7; probe(n); }"), 7);
  EXPECT_EQ(probed("void g() { int a = @ 3 +; }\nconst int n = 7;\nvoid f() { probe(n); }"), 7);
}

TEST(Syntax, NoSourceCrashesOrHangs) {
  const std::string end = "\nvoid f() { probe(7); }";
  EXPECT_EQ(probed("int table[] = {" + repeated("0x12, 3,\n", 900'000) + "};" + end), 7);
  EXPECT_EQ(probed("int a = " + repeated("(", 20'000) + "1" + repeated(")", 20'000) + ";" + end), 7);
  EXPECT_EQ(probed("void g() " + repeated("{", 20'000) + repeated("}", 20'000) + end), 7);
  EXPECT_EQ(probed("int a = probe(1" + repeated(" + 1", 20'000) + ");"), std::nullopt);
  EXPECT_EQ(probed("#define A (B + B)\n#define B (A + A)\nint x = probe(A);"), std::nullopt);
  EXPECT_EQ(probed("#define D(x) x + x\nint x = probe(" + repeated("D(", 60) + "1" + repeated(")", 61) + ";"),
            std::nullopt);
  EXPECT_EQ(probed("int f(int n) { return f(n + n) + f(n * n); }\nint x = probe(f(2));"), std::nullopt);
  EXPECT_EQ(probed("typedef a b; typedef b a; int x = probe(sizeof(a) + 1 / 0 + (1 << 99));"), std::nullopt);
}

}  // namespace
}  // namespace warpstep::syntax
