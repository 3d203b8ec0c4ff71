#include "model/push.h"

#include <gtest/gtest.h>

#include "base/clock.h"

namespace perfstream {
namespace {

struct Measured {
  std::string bot;
  std::string head;
  int committed = 0;  // in minutes; 0 leaves the label out, as for the depth
  int depth = 0;
};

// They are measured a minute apart, and added in reverse, so that only their times order them.
PushChoice NewestOf(const std::vector<Measured>& all) {
  PushOrder order;
  for (size_t i = all.size(); i-- > 0;) {
    const auto& [bot, head, committed, depth] = all[i];
    order.Add(Labels({{"host", bot},
                      {"pr_head", head},
                      {"time", FormatTime(1e9 + 60.0 * static_cast<double>(i))},
                      {"commit_time", committed > 0 ? FormatTime(60.0 * committed) : ""},
                      {"commit_depth", depth > 0 ? std::to_string(depth) : ""}}),
              "");
  }
  return order.Newest();
}

TEST(PushOrder, ForcePushBackMakesAnOldCommitTheNewest) {
  const PushChoice choice = NewestOf({{"a", "x", 1, 1}, {"a", "y", 2, 2}, {"a", "x", 1, 1}});
  EXPECT_EQ(choice.head, "x");
  EXPECT_EQ(choice.doubt, "");
}

TEST(PushOrder, SlowBotChangesNothing) {
  EXPECT_EQ(NewestOf({{"a", "x"}, {"a", "y"}, {"slow", "x"}}).head, "y");
  EXPECT_EQ(NewestOf({{"a", "x"}, {"a", "y"}, {"slow", "x"}}).doubt, "");
  // It follows the fast bot back to x only after that has gone on to z.
  EXPECT_EQ(NewestOf({{"a", "x"},
                      {"slow", "x"},
                      {"a", "y"},
                      {"slow", "y"},
                      {"a", "x"},
                      {"a", "z"},
                      {"slow", "x"}})
                .head,
            "z");
  EXPECT_EQ(NewestOf({{"a", "x"}, {"a", "y"}, {"a", "x"}, {"slow", "y"}}).head, "x");
}

TEST(PushOrder, ContradictionGivesTheLikelierPushAndADoubt) {
  const PushChoice wrong_clock = NewestOf({{"a", "parent", 9, 1}, {"a", "child", 5, 2}});
  EXPECT_EQ(wrong_clock.head, "child");
  EXPECT_NE(wrong_clock.doubt, "");
  EXPECT_EQ(NewestOf({{"a", "first", 9}, {"a", "amended", 5}}).head, "amended");
  EXPECT_EQ(NewestOf({{"a", "new", 9}, {"slow", "old", 5}}).head, "new");
  EXPECT_EQ(NewestOf({{"a", "child", 9, 2}, {"a", "parent", 5, 1}}).head, "child");
  EXPECT_EQ(NewestOf({{"a", "squashed", 9, 2}, {"a", "old", 5, 6}}).head, "squashed");
}

TEST(PushOrder, NothingMeasuredGivesNoHead) { EXPECT_EQ(NewestOf({}).head, ""); }

}  // namespace
}  // namespace perfstream
