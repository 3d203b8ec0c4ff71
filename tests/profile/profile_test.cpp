#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "explain/diff.h"
#include "profile/call_graph.h"
#include "profile/flame.h"
#include "profile/function_name.h"
#include "profile/pprof.h"

namespace perfstream {
namespace {

double TotalOf(const Profile& profile) {
  double total = 0;
  for (const ProfileSample& sample : profile.samples) {
    total += std::reduce(sample.values.begin(), sample.values.end());
  }
  return total;
}

Profile RandomProfile(std::mt19937& random, size_t runs) {
  ProfileBuilder builder("ns", 5);
  for (int i = 0; i < 200; ++i) {
    Stack stack(1 + random() % 6);
    for (uint32_t& frame : stack) {
      frame = builder.Frame({"f" + std::to_string(random() % 5), "a.c", "a", 1}, random() % 3);
    }
    builder.Add(stack, i % runs, static_cast<double>(1 + random() % 1000));
  }
  return std::move(builder).Finish();
}

TEST(FunctionName, IsTheSameHoweverItWasCompiled) {
  const std::pair<const char*, const char*> names[] = {
      {"parse.constprop.0.isra.0", "parse"},
      {"parse.cold", "parse"},
      {"std::vector<int, std::allocator<int> >::push_back(int const&)", "std::vector::push_back"},
      {"unsigned long ns::sum<double>(double const*) [clone .part.0]", "ns::sum"},
      {"(anonymous namespace)::Table::name[abi:cxx11]() const", "Table::name"},
      {"Matrix<3>::operator()(int, int) const", "Matrix::operator()"},
      {"bool operator< <int>(Box<int>, Box<int>)", "operator<"},
      {"operator new(unsigned long)", "operator new"},
      {"run(int)::{lambda(int)#1}::operator()(int) const", "run::{lambda#1}::operator()"},
      {"core::fmt::write::h0123456789abcdef", "core::fmt::write"},
      {"main.(*Table).Append", "main.(*Table).Append"},
      {"(garbage collector)", "(garbage collector)"},
      {"get size", "get size"},
      {"<script>alert(1", "<script>alert(1"}};
  for (const auto& [name, plain] : names) {
    EXPECT_EQ(PlainFunctionName(name), plain);
    EXPECT_EQ(PlainFunctionName(plain), plain);
  }
  EXPECT_EQ(PublicLibraryName("__strlen_avx2"), "strlen");
  EXPECT_EQ(PublicLibraryName("__GI___libc_malloc"), "malloc");
}

TEST(Pprof, KeepsEveryRunAndJoinsThem) {
  std::mt19937 random(1);
  for (size_t runs = 1; runs < 12; ++runs) {
    const Profile profile = RandomProfile(random, runs);
    const std::string bytes = EncodePprof(profile);
    const Profile back = DecodePprof(bytes);
    EXPECT_EQ(back.runs, runs);
    EXPECT_EQ(back.quantum, 5);
    EXPECT_EQ(back.samples.size(), profile.samples.size());
    EXPECT_EQ(TotalOf(back), TotalOf(profile));
    const Profile joined = JoinProfiles({bytes, bytes}).at(0);
    EXPECT_EQ(joined.runs, 2 * runs);
    EXPECT_NEAR(TotalOf(MeanRun(joined)), TotalOf(profile) / static_cast<double>(runs), 1);
  }
}

TEST(CallGraph, KeepsTheTotalThroughAnyCycles) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 30; ++trial) {
    CallGraph graph;
    const auto site = [&] {
      return CallGraph::Site{graph.Function("a", "f" + std::to_string(random() % 12)),
                             graph.File("a.c"), static_cast<uint32_t>(random() % 4)};
    };
    double total = 0;
    for (int i = 0; i < 40; ++i) {
      const auto cost = static_cast<double>(random() % 100000);
      graph.AddCost(site(), cost);
      graph.AddCalls(site(), site().function, 1, cost);
      total += cost;
    }
    EXPECT_NEAR(TotalOf(graph.ToProfile("instructions")), total, 1e-6 * total);
  }
}

TEST(Flame, PutsEachBoxWithinItsCaller) {
  std::mt19937 random(3);
  const Profile after = RandomProfile(random, 1);
  const std::vector<FlameBox> boxes =
      FlameBoxes(EncodeFlameStacks(RandomProfile(random, 3), after));
  ASSERT_GT(boxes.size(), 20);
  EXPECT_EQ(boxes[0].after, TotalOf(after));
  std::vector<FlameBox> callers;
  for (const FlameBox& box : boxes) {
    callers.resize(box.depth);
    if (!callers.empty()) {
      EXPECT_GE(box.start, callers.back().start);
      EXPECT_LE(box.start + box.after, callers.back().start + callers.back().after);
    }
    callers.push_back(box);
  }
}

TEST(Diff, FollowsLinesPastInsertionsAndRemovals) {
  const Hunks hunks = ParseHunks(
      "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -2,0 +3,2 @@ f\n+a\n+++b\n"
      "@@ -5,2 +6,0 @@\n--- c\n-d\n@@ -9 +9 @@\n-e\r\n\\ No newline at end of file\n+f\n");
  ASSERT_EQ(hunks.size(), 3);
  EXPECT_EQ(hunks[0].sides[kAfter].text, (std::vector<std::string>{"a", "++b"}));
  EXPECT_EQ(hunks[2].sides[kBefore].text, std::vector<std::string>{"e"});
  const std::pair<uint32_t, uint32_t> lines[] = {{2, 2}, {3, 5}, {4, 6}, {6, 7}, {7, 7}, {10, 10}};
  for (const auto& [before, after] : lines) EXPECT_EQ(LineAfter(hunks, before), after);
}

}  // namespace
}  // namespace perfstream
