// The rules that say what is compared with what, on cases small enough to check by hand.

#include <gtest/gtest.h>

#include <random>

#include "config/toml.h"
#include "model/configuration.h"
#include "model/order.h"
#include "model/selection.h"
#include "policy/policy.h"

namespace perfstream {
namespace {

Labels Of(std::initializer_list<Label> labels) { return Labels(labels); }
Policy PolicyOf(std::string_view text) { return Policy::From(TomlTable::Parse(text, "p.toml")); }

TEST(Machine, IsTheDeviceOrElseTheHostUnlessThePolicySays) {
  const Labels phone = Of({{"device", "n4"}, {"host", "a"}, {"os", "x"}});
  EXPECT_EQ(MachineRule().Of(phone).ToString(), "device=n4");
  EXPECT_EQ(MachineRule().Of(phone.With("device", "")).ToString(), "host=a");
  EXPECT_EQ(PolicyOf("match = ['os']").machine.Of(phone).ToString(), "os=x");
  EXPECT_EQ(PolicyOf("match = []").machine.Of(phone).ToString(), "");
}

TEST(Repository, HasOneKeyForAllSpellings) {
  for (const char* address :
       {"https://example.com/acme/blur", "https://user:pw@Example.com:443/acme/Blur.git/",
        "git@example.com:acme/blur.git", "ssh://git@example.com:2222/acme/blur",
        "example.com/acme/blur"}) {
    EXPECT_EQ(RepositoryKey(address), "example.com/acme/blur") << address;
  }
}

TEST(Repository, JoinsAliasesAndResultsWithoutTheLabel) {
  const RepositoryRule rule = PolicyOf("repositories = ['git@h:a', 'https://h/b']").repository;
  const Labels a = Of({{"repository", "https://h/a"}});
  EXPECT_TRUE(rule.MayBeOneProject(a, Of({{"repository", "https://h/b"}})));
  EXPECT_TRUE(rule.MayBeOneProject(a, {}));
  EXPECT_FALSE(rule.MayBeOneProject(a, Of({{"repository", "https://h/c"}})));
}

TEST(Order, GoesByTheBestClockThatAllHave) {
  std::vector<Position> positions = {{{3, 10, 1}}, {{1, 30, 2}}, {{2, 20, 3}}};
  EXPECT_EQ(OldestFirst(positions), (std::vector<size_t>{1, 2, 0}));
  positions[0].clocks[Position::kDepth].reset();
  EXPECT_EQ(OldestFirst(positions), (std::vector<size_t>{0, 2, 1}));
  EXPECT_EQ(OldestFirst(std::vector<Position>(3)), (std::vector<size_t>{0, 1, 2}));
}

TEST(Selection, AStarNeedsTheLabelAndAnEmptyValueItsAbsence) {
  EXPECT_TRUE(LabelsMatch({{"pr", "*"}}, Of({{"pr", "7"}})));
  EXPECT_FALSE(LabelsMatch({{"pr", "*"}}, {}));
  EXPECT_TRUE(LabelsMatch({{"pr", ""}}, {}));
  EXPECT_FALSE(LabelsMatch({{"pr", ""}}, Of({{"pr", "7"}})));
}

TEST(Configuration, TheIndexFindsWhatAScanWould) {
  std::minstd_rand random(1);
  const auto some = [&](unsigned values) {
    std::vector<Label> labels;
    for (const char* key : {"a", "b", "c", "d"}) {
      if (random() % 8 != 0) labels.push_back({key, std::to_string(random() % values)});
    }
    return Labels(labels);
  };
  for (unsigned values = 2; values < 12; ++values) {
    std::vector<Labels> known(60);
    for (Labels& labels : known) labels = some(values);
    ConfigurationIndex index(known);
    for (int i = 0; i < 50; ++i) {
      const Labels wanted = some(values + 1);
      size_t best = 0;
      for (size_t k = 0; k < known.size(); ++k) {
        if (DifferingKeys(known[k], wanted).size() <= DifferingKeys(known[best], wanted).size())
          best = k;
      }
      ASSERT_EQ(index.Nearest(wanted), best) << wanted.ToString();
    }
  }
}

TEST(Policy, TheIndexFindsTheRulesThatAScanWould) {
  std::minstd_rand random(2);
  const auto text = [&](std::string_view letters) {
    std::string made;
    for (size_t n = random() % 4; n > 0; --n) made += letters[random() % letters.size()];
    return made;
  };
  const auto globs = [&] {
    std::vector<std::string> made(random() % 3);
    for (std::string& glob : made) glob = text("ab**?\\");
    return made;
  };
  EntryList<Policy::Rule> rules;
  for (int i = 0; i < 300; ++i) {
    Subject subject{globs(), globs()};
    for (const std::string& glob : globs()) subject.labels.push_back({"k", glob});
    rules.push_back({subject});
  }
  for (int i = 0; i < 300; ++i) {
    const std::string test = text("aab*");
    const std::string metric = text("ab");
    const std::string former = text("b");
    const Labels labels = Of({{"k", text("ab")}});
    std::vector<const Policy::Rule*> scanned;
    for (const Policy::Rule& rule : rules) {
      if (rule.subject.Matches({test, metric, labels, former})) scanned.push_back(&rule);
    }
    ASSERT_EQ(rules.For({test, metric, labels, former}), scanned);
  }
}

TEST(Policy, RenamesApplyInOrderAndOnce) {
  const Policy policy = PolicyOf(
      "renamed = [{from = 'b', to = 'x'}, {from = 'a', to = 'b'}, {from = 'b(n=1)', to = 'c'}]");
  EXPECT_EQ(policy.CurrentName("a(n=2)"), "b(n=2)");
  EXPECT_EQ(policy.CurrentName("a(n=1)"), "c");
  EXPECT_EQ(policy.CurrentName("b"), "x");
  EXPECT_EQ(policy.CurrentName("ab"), "ab");
}

}  // namespace
}  // namespace perfstream
