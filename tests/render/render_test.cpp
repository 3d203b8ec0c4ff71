// The wording and layout rules, on verdicts that are written out by hand.

#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "model/scale.h"
#include "render/escape.h"
#include "render/headline.h"
#include "render/layouts.h"
#include "render/remarks.h"
#include "render/table.h"
#include "stats/growth.h"

namespace perfstream {
namespace {

using Lines = std::vector<std::string>;

// A change from 100 ms, with an interval of one point either way.
Verdict Compared(Finding finding, double change, Grade grade = Grade::kPass) {
  return {.grade = grade,
          .finding = finding,
          .reason = "because",
          .baseline = 100,
          .value = 100 + change,
          .change = change,
          .low = change - 1,
          .high = change + 1};
}

Result Judged(std::string name, Verdict verdict, std::vector<Label> labels = {}) {
  const double value = verdict.value.value_or(1);
  return {.test = std::move(name),
          .labels = Labels(std::move(labels)),
          .metrics = {{.name = "time",
                       .unit = "ms",
                       .samples = {value},
                       .verdict = std::make_shared<const Verdict>(std::move(verdict))}}};
}

Headline HeadlineFor(const std::vector<Result>& results, Verdicts verdicts = Verdicts::kGraded) {
  return HeadlineOf(RowsOf(results, verdicts));
}

TEST(Rows, SortByGradeThenStateThenSize) {
  const std::vector<Result> results{
      Judged("same", Compared(Finding::kUnchanged, 0)),
      Judged("gain", Compared(Finding::kImproved, -5)),
      Judged("big gain", Compared(Finding::kImproved, -50)),
      Judged("small", Compared(Finding::kRegressed, 3, Grade::kWarn)),
      Judged("large", Compared(Finding::kRegressed, 10, Grade::kFail)),
      Judged("huge", Compared(Finding::kRegressed, 90, Grade::kFail)),
      {.test = "crash", .status = Status::kFail}};
  std::vector<ResultRow> rows = RowsOf(results);
  SortWorstFirst(rows);
  Lines order;
  order.reserve(rows.size());
  for (const ResultRow& row : rows)
    order.push_back(row.result->test + ":" + std::string(row.word()));
  EXPECT_EQ(order, (Lines{"crash:broken", "huge:fail", "large:fail", "small:warn",
                          "big gain:improved", "gain:improved", "same:pass"}));
  EXPECT_EQ(HeadlineOf(rows).text,
            "FAIL: 1 broken, 2 regressed, 1 warning, 2 improved, 1 unchanged");
}

TEST(Rows, AFindingFromALaterReleaseIsNamedByItsGrade) {
  const Headline headline =
      HeadlineFor({Judged("a", Compared(Finding::kUnknown, 9, Grade::kWarn))});
  EXPECT_EQ(headline.text, "WARN: 1 warning");
  EXPECT_EQ(headline.tone(), Tone::kWarning);
}

TEST(Headline, AComparisonThatNoGateGradedNeitherPassesNorFails) {
  const Headline headline = HeadlineFor(
      {Judged("a", Compared(Finding::kRegressed, 9, Grade::kFail))}, Verdicts::kComparedOnly);
  EXPECT_EQ(headline.text, "1 worse");
  EXPECT_EQ(headline.state, Headline::State::kUngraded);
}

TEST(Headline, OnlyGatedMetricsMakeTheNoiseUnknown) {
  const auto lone = [](Finding finding) {
    Verdict verdict = Compared(finding, 0);
    verdict.low = verdict.high = std::nullopt;
    return Judged("lone", verdict);
  };
  const Result steady = Judged("steady", Compared(Finding::kUnchanged, 0));
  EXPECT_EQ(HeadlineFor({steady, lone(Finding::kUngated)}).text, "PASS: 1 unchanged");
  EXPECT_EQ(HeadlineFor({lone(Finding::kUnchanged)}).text,
            "PASS: 1 unchanged (with one run a side the noise is unknown)");
  EXPECT_EQ(HeadlineFor({steady, lone(Finding::kUnchanged)}).text,
            "PASS: 2 unchanged (with one run a side the noise of 1 metric is unknown)");
}

TEST(Headline, APassIsGreenOnlyIfEverythingWasCompared) {
  using enum Headline::State;
  const Result steady = Judged("steady", Compared(Finding::kUnchanged, 0));
  const Result added = Judged("added", {.finding = Finding::kNew});
  EXPECT_EQ(HeadlineFor({steady, added}).state, kPass);
  EXPECT_EQ(HeadlineFor({added}).state, kPartialPass);
  EXPECT_EQ(HeadlineFor({Judged("held", {.finding = Finding::kWithinBudget})}).state, kPass);
  EXPECT_EQ(HeadlineFor({Judged("held", {.finding = Finding::kWithinBudget}), added}).state,
            kPartialPass);
  const Headline skipped = HeadlineFor({steady, {.test = "off", .status = Status::kSkip}});
  EXPECT_EQ(skipped.text, "PASS: 1 unchanged, 1 skipped");
  EXPECT_NE(skipped.tone(), Tone::kGood);
}

TEST(Headline, WarningsAreCountedAndNotesAreNot) {
  const std::vector<Result> results{
      Judged("a", Compared(Finding::kUnchanged, 0)),
      {.test = NewMarkerId(), .doubts = {{"only shown"}, {"a shard is absent", true}}},
      {.test = NewMarkerId(), .doubts = {{"a shard is absent", true}}}};
  const std::vector<ResultRow> rows = RowsOf(results);
  EXPECT_EQ(HeadlineOf(rows, {{"only shown"}}).text, "PASS: 1 unchanged");
  EXPECT_EQ(HeadlineOf(rows, {}, 2).text, "WARN: 1 unchanged; 2 bots did not run");
  const std::string table = RenderTable(results, Verdicts::kGraded, {});
  EXPECT_TRUE(
      table.ends_with("warning: a shard is absent\nnote: only shown\n\n"
                      "WARN: 1 unchanged; 1 warning about the run\n"))
      << table;
  const std::string junit = RenderTable(results, Verdicts::kGraded, {.format = Format::kJunit});
  EXPECT_NE(junit.find("<skipped message=\"a shard is absent\"/>"), junit.npos) << junit;
  EXPECT_NE(junit.find("note: only shown"), junit.npos) << junit;
  EXPECT_EQ(RenderTable(results, Verdicts::kGraded, {.format = Format::kCsv}),
            RenderTable({results[0]}, Verdicts::kGraded, {.format = Format::kCsv}));
}

TEST(Headline, ANoisyPassSaysTheLargestSlowdownThatItCouldHide) {
  Verdict noisy = Compared(Finding::kNoisy, 0);
  noisy.high = 12;
  // The first release gave only the interval.
  EXPECT_EQ(HeadlineFor({Judged("a", noisy)}).text,
            "PASS: 1 too noisy to tell; a slowdown of up to 12.0% could have passed unseen");
  Verdict worse = noisy;
  worse.unseen = 34;
  const Headline headline = HeadlineFor({Judged("a", noisy), Judged("b", worse)});
  EXPECT_EQ(headline.text,
            "PASS: 2 too noisy to tell; a slowdown of up to 34.0% could have passed unseen");
  EXPECT_EQ(headline.state, Headline::State::kPartialPass);
}

TEST(Table, AnUnsureRowSaysHowToRunAgain) {
  const std::vector<Result> results{Judged("a", Compared(Finding::kUnsure, 40, Grade::kWarn))};
  for (const Format format : {Format::kText, Format::kMarkdown, Format::kJunit}) {
    const std::string table = RenderTable(results, Verdicts::kGraded, {.format = format});
    EXPECT_NE(table.find("perfstream-run SUITE --again"), table.npos) << table;
  }
  EXPECT_EQ(HeadlineFor(results).text, "WARN: 1 unsure");
}

TEST(Table, AMetricWithoutSamplesShowsTheValueOfItsVerdict) {
  Verdict tail = Compared(Finding::kRegressed, 50, Grade::kFail);
  tail.statistic = "p99";
  tail.baseline_runs = 5;
  Result result = Judged("frame", tail);
  result.metrics[0].name = "time:p99";
  result.metrics[0].samples.clear();
  const std::string table = RenderTable({result}, Verdicts::kGraded, {});
  EXPECT_NE(table.find("fail     frame  time:p99    100 ms  150 ms  +50.0%  +49.0% to +51.0%\n"),
            table.npos)
      << table;
}

TEST(Escape, ACsvLineCannotBeginAWorkflowCommand) {
  EXPECT_EQ(CsvField("::error::x"), "\"::error::x\"");
  EXPECT_EQ(CsvField("std::sort"), "std::sort");
}

TEST(BaselineLines, ACommonBaselineIsNamedOnceAndOthersSayWhoseTheyAre) {
  Verdict parent = Compared(Finding::kUnchanged, 0);
  parent.baseline_labels = Labels().With("commit", "abc");
  Verdict level = parent;
  level.baseline_commits = 20;
  std::vector<Result> results{Judged("a", parent), Judged("b", parent)};
  EXPECT_EQ(BaselineLines(RowsOf(results)), Lines{"baseline: abc"});
  results.push_back(Judged("c", level));
  EXPECT_EQ(BaselineLines(RowsOf(results)),
            (Lines{"baseline: abc (for a time and 1 more)",
                   "baseline: the median of 20 commits up to abc (for c time)"}));
}

TEST(BaselineLines, AMachineIsNamedInPlaceOfAllItsRows) {
  std::vector<Result> results;
  for (const std::string host : {"mac", "pc"}) {
    Verdict verdict = Compared(Finding::kUnchanged, 0);
    verdict.baseline_labels = Labels({{"commit", "of-" + host}, {"host", host}});
    for (const char* test : {"a", "b"}) results.push_back(Judged(test, verdict, {{"host", host}}));
  }
  EXPECT_EQ(BaselineLines(RowsOf(results)),
            (Lines{"baseline: of-mac (for host=mac)", "baseline: of-pc (for host=pc)"}));
}

TEST(Labels, OnlyThoseThatTellRowsApartGetAColumn) {
  const Verdict same = Compared(Finding::kUnchanged, 0);
  const std::vector<Result> results{
      Judged("a", same, {{"host", "mac"}, {"cpu", "m2"}, {"llvm", "20"}}),
      Judged("a", same, {{"host", "pc"}, {"cpu", "i7"}, {"llvm", "20"}})};
  EXPECT_EQ(DistinguishingKeys(RowsOf(results)), Lines{"host"});
  EXPECT_EQ(SharedLabels(RowsOf(results)).ToString(), "llvm=20");
}

TEST(Grid, ANarrowScreenLosesExpendableColumnsBeforeAnyFigureIsCut) {
  const Grid grid{{{"test"}, {"value", true}, {"runs", true, 1}}, {{{"blur"}, {"12 ms"}, {"5"}}}};
  EXPECT_EQ(RenderGrid(grid, Format::kText), "test  value  runs\nblur  12 ms     5\n");
  EXPECT_EQ(RenderGrid(grid, Format::kText, {.width = 12}), "test  value\nblur  12 ms\n");
}

TEST(Escape, ClipKeepsBothEndsAndWholeCharacters) {
  EXPECT_EQ(Clip("abcdefghij", 10), "abcdefghij");
  EXPECT_EQ(Clip("abcdefghij", 7), "ab…ij");
  EXPECT_EQ(Clip("éééééé", 9), "é…é");
}

TEST(Growth, TheExponentIsTheSlopeInLogarithms) {
  const std::vector<double> scales{1, 10, 100};
  EXPECT_NEAR(GrowthExponent(scales, std::vector<double>{3, 300, 30000}), 2, 1e-12);
  EXPECT_NEAR(GrowthExponent(scales, std::vector<double>{1, 1, 100}), 1, 1e-12);
  EXPECT_TRUE(std::isnan(GrowthExponent(std::vector<double>{7, 7, 7}, scales)));
}

TEST(Growth, AScaleIsAPositiveNumberAmongTheParameters) {
  const std::vector<Scale> scales = ScalesOf("build(files=100,mode=cold,seed=0)");
  ASSERT_EQ(scales.size(), 1);
  EXPECT_EQ(scales[0].test, "build(mode=cold,seed=0)");
  EXPECT_EQ(scales[0].parameter, "files");
  EXPECT_EQ(scales[0].size, 100);
}

}  // namespace
}  // namespace perfstream
