#include "stats/history_shift.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>

#include "base/summary.h"
#include "stats/recent_level.h"
#include "stats/test_regression.h"
#include "stats/vectors.h"

namespace perfstream {
namespace {

// How much the history's variance counts against the scatter of the candidate's own repeats.
constexpr double kFreedomOfHistory = 6;
constexpr double kWildDeviations = 2;

// Some noise belongs to the build, and never averages out.
constexpr double kLeastPersistence = 0.15;
constexpr double kPersistenceOfAlike = 0.75;
// Repeats are taken to be independent until more than this much evidence says otherwise.
constexpr double kFreedomOfIndependence = 4;
constexpr double kMostVarianceRatio = 3;

constexpr double kSpikeMargin = 1.5;
constexpr double kMostSpikeDeviations = 30;  // One run further out than this is always believed.
constexpr size_t kRepeatsThatAreNoSpike = 3;

// The standard errors that chance accounts for: below a raised level, and in a machine's speed.
constexpr double kChanceErrors = 2.5;
constexpr double kMostMachineErrors = 2;

constexpr size_t kTestsToPredict = 3;
constexpr size_t kCommitsToPredict = 10;
constexpr size_t kMostCommitsToPredict = 100;
constexpr double kShareOfSuite = 0.75;  // A run of fewer tests says too little about its machine.

// One test's values, on a scale where higher is worse.
struct TestHistory {
  size_t index = 0;             // In the suite.
  double sign = 1;              // Turns the values back to those of Scale.
  std::vector<double> commits;  // The history, and then the baseline.
  // The candidate, in parts that each hold as many runs as a commit of the history does.
  std::vector<double> repeats;
  double least_variance = 0;  // Of one repeat, as the runs inside it show.
  RecentLevel recent;
};

TestHistory MakeHistory(size_t index, const Comparison& comparison, const Scaled& values,
                        size_t usual_runs) {
  TestHistory test{
      .index = index, .sign = comparison.higher_is_better ? -1.0 : 1.0, .commits = values.history};
  test.commits.push_back(Median(values.baseline));
  const size_t runs = values.candidate.size();
  const size_t count = std::max<size_t>(runs / std::min(usual_runs, values.baseline.size()), 1);
  for (size_t i = 0; i < count; ++i) {
    const std::span<const double> part =
        std::span(values.candidate).first(runs * (i + 1) / count).subspan(runs * i / count);
    test.repeats.push_back(test.sign * Median(part));
    if (part.size() == 1) continue;
    const double variance = ShiftOfRuns(values.baseline, {part.begin(), part.end()}).variance;
    test.least_variance += variance / Count(part) / static_cast<double>(count);
  }
  for (double& value : test.commits) value *= test.sign;
  test.recent = FindRecentLevel(test.commits);
  return test;
}

// A wild repeat is pulled in, so that it neither fails a test nor casts doubt on the other repeats.
std::vector<double> TamedRepeats(const TestHistory& test) {
  std::vector<double> repeats = test.repeats;
  const double most = Median(repeats) + kWildDeviations * test.recent.deviation;
  for (double& repeat : repeats) repeat = std::min(repeat, most);
  return repeats;
}

double SquaresAboutMean(std::vector<double> values) {
  const double mean = Mean(values);
  for (double& value : values) value = WithoutRounding(value - mean);
  return Dot(values, values);
}

// What the tests of one machine show together.
struct SuiteNoise {
  double spike = 0;        // The furthest that any has strayed for the worse, in deviations.
  double persistence = 0;  // The share of the variance that repeating does not reduce.

  bool AreRepeatsAlike() const { return persistence > kPersistenceOfAlike; }
};

// Repeats on one machine agree better than commits on many. The closer they agree throughout the
// suite, the less a repeat is worth.
SuiteNoise NoiseOf(std::span<const TestHistory> tests) {
  SuiteNoise noise;
  double freedom = kFreedomOfIndependence;
  double squares = freedom;
  for (const TestHistory& test : tests) {
    const double deviation = test.recent.deviation;
    if (deviation == 0) continue;
    // A rise at the very end has not come down again, so it is no evidence of spikes.
    const std::span<const double> residuals = test.recent.residuals;
    const size_t raised = test.recent.raised.value_or(Level()).commits;
    const double highest = std::ranges::max(residuals.first(residuals.size() - raised));
    noise.spike = std::max(noise.spike, highest / deviation);
    const double own_freedom = Count(test.repeats) - 1;
    squares += std::min(SquaresAboutMean(test.repeats) / (deviation * deviation),
                        kMostVarianceRatio * own_freedom);
    freedom += own_freedom;
  }
  noise.persistence = std::max(1 - squares / freedom, kLeastPersistence);
  return noise;
}

// Whether the repeats could all be a spike such as the suite has had before. `further` counts more
// repeats that bear them out. Repeats that share most of their noise count as one.
bool CouldBeSpike(const TestHistory& test, const Level& level, const SuiteNoise& noise,
                  size_t further) {
  const size_t repeats = noise.AreRepeatsAlike() ? 1 : test.repeats.size();
  if (repeats >= kRepeatsThatAreNoSpike) return false;
  const double reach =
      std::min(kSpikeMargin * noise.spike, kMostSpikeDeviations) * test.recent.deviation;
  return std::ranges::min(test.repeats) - level.value <=
         reach / static_cast<double>(repeats + further);
}

Shift ShiftFromLevel(const TestHistory& test, const Level& level, const SuiteNoise& noise,
                     size_t further) {
  const RecentLevel& recent = test.recent;
  const std::vector<double> repeats = TamedRepeats(test);
  const double count = Count(repeats);
  const double usual = recent.deviation * recent.deviation;
  const double pooled =
      (kFreedomOfHistory * usual + SquaresAboutMean(repeats)) / (kFreedomOfHistory + count - 1);
  const double persistence = std::max(recent.persistence, noise.persistence);
  return {
      .level = test.sign * level.value,
      .size = test.sign * WithoutRounding(Mean(repeats) - level.value),
      .variance = std::max({usual, pooled, test.least_variance}),
      .freedom = recent.freedom,
      .leverage = persistence + (1 - persistence) / count + 1 / static_cast<double>(level.commits),
      .source = Shift::Source::kHistory,
      .commits = level.commits,
      .may_fail = !CouldBeSpike(test, level, noise, further)};
}

// A candidate that is as bad as a raised level confirms a merged regression, and is not to blame
// for it. One that is clearly better suggests bad luck, and is compared with the usual level, but
// it cannot fail for improving on its baseline.
Shift ShiftOf(const TestHistory& test, const SuiteNoise& noise, size_t further = 0) {
  Shift usual = ShiftFromLevel(test, test.recent.usual, noise, further);
  if (!test.recent.raised) return usual;
  const Shift raised = ShiftFromLevel(test, *test.recent.raised, noise, further);
  if (test.sign * raised.size >= -kChanceErrors * StandardError(raised)) return raised;
  usual.may_fail = false;
  return usual;
}

// The tests that were measured together, with a place for each of their commits and repeats.
class Table {
 public:
  Table(std::span<const Comparison> suite, std::span<const TestHistory> tests) : suite_(suite) {
    std::map<uint64_t, size_t> uses;
    std::vector<double> repeats;
    for (const TestHistory& test : tests) {
      if (!Predicts(test)) continue;
      tests_.push_back(&test);
      repeats.push_back(Count(test.repeats));
      for (size_t i = 0; i < test.commits.size(); ++i) ++uses[Key(test, i)];
    }
    std::vector<std::pair<size_t, uint64_t>> by_use;
    by_use.reserve(uses.size());
    for (const auto& [key, count] : uses) by_use.emplace_back(count, key);
    std::ranges::sort(by_use, std::ranges::greater());
    for (const auto& [count, key] : by_use) {
      if (count > 1 && rows_.size() < kMostCommitsToPredict) rows_.emplace(key, rows_.size());
    }
    if (!repeats.empty())
      repeats_ = static_cast<size_t>(Percentile(repeats, 100 * (1 - kShareOfSuite)));
  }

  // Each test without what the others predict. Only the repeats that most of the suite had remain.
  std::vector<TestHistory> WithoutMachine() const {
    if (tests_.size() < kTestsToPredict || rows_.size() < kCommitsToPredict) return {};
    std::vector<Departures> departures;
    departures.reserve(tests_.size());
    for (const TestHistory* test : tests_) departures.push_back(DeparturesOf(*test));
    std::vector<Departures> predicted = PredictFromOtherTests(std::move(departures));
    std::vector<TestHistory> corrected;
    corrected.reserve(tests_.size());
    for (size_t t = 0; t < tests_.size(); ++t) {
      corrected.push_back(Without(*tests_[t], std::exchange(predicted[t], {})));
    }
    return corrected;
  }

 private:
  bool Predicts(const TestHistory& test) const {
    const Comparison& comparison = suite_[test.index];
    return test.recent.deviation > 0 && comparison.baseline_commit != 0 &&
           comparison.history_commits.size() == comparison.history.size();
  }

  uint64_t Key(const TestHistory& test, size_t commit) const {
    const Comparison& comparison = suite_[test.index];
    return commit < comparison.history.size() ? comparison.history_commits[commit]
                                              : comparison.baseline_commit;
  }

  std::optional<size_t> Row(const TestHistory& test, size_t commit) const {
    const auto row = rows_.find(Key(test, commit));
    if (row == rows_.end() || row->first == 0) return std::nullopt;
    return row->second;
  }

  Departures DeparturesOf(const TestHistory& test) const {
    const RecentLevel& recent = test.recent;
    Departures departures{std::vector<double>(rows_.size()), std::vector<double>(repeats_)};
    for (size_t i = 0; i < test.commits.size(); ++i) {
      if (const std::optional<size_t> row = Row(test, i)) {
        departures.commits[*row] = recent.residuals[i] / recent.deviation;
      }
    }
    const double level = test.commits.back() - recent.residuals.back();
    for (size_t i = 0; i < std::min(repeats_, test.repeats.size()); ++i) {
      departures.runs[i] = (test.repeats[i] - level) / recent.deviation;
    }
    return departures;
  }

  TestHistory Without(TestHistory test, const Departures& predicted) const {
    for (size_t i = 0; i < test.commits.size(); ++i) {
      if (const std::optional<size_t> row = Row(test, i)) {
        test.commits[i] -= test.recent.deviation * predicted.commits[*row];
      }
    }
    test.repeats.resize(std::min(repeats_, test.repeats.size()));
    AddMultiple(test.repeats, -test.recent.deviation, predicted.runs);
    test.recent = FindRecentLevel(test.commits);
    return test;
  }

  std::span<const Comparison> suite_;
  std::vector<const TestHistory*> tests_;
  std::map<uint64_t, size_t> rows_;
  size_t repeats_ = 0;
};

std::optional<Shift> ShiftWithoutMachine(const TestHistory& measured, const TestHistory& corrected,
                                         const SuiteNoise& measured_noise,
                                         const SuiteNoise& noise) {
  // If the other tests were faster than any machine makes them, they really improved, and this one
  // is not to be blamed for standing still.
  const std::span<const double> shared =
      std::span(measured.repeats).first(corrected.repeats.size());
  const double machine = Mean(shared) - Mean(corrected.repeats);
  if (machine < -kMostMachineErrors * measured.recent.deviation / std::sqrt(Count(shared)))
    return std::nullopt;

  // Repeats of a few tests alone cannot be corrected, but they can show that a spike has passed.
  const std::span<const double> alone = std::span(measured.repeats).subspan(shared.size());
  Shift shift = ShiftOf(corrected, noise, measured_noise.AreRepeatsAlike() ? 0 : alone.size());
  if (!alone.empty() && Mean(alone) < measured.sign * (shift.level + shift.size / 2)) {
    return std::nullopt;
  }
  shift.level += measured.sign * machine;
  shift.machine_removed = true;
  return shift;
}

bool IsOverLimit(const Comparison& comparison, const Scaled& values, const Shift& shift) {
  return (comparison.higher_is_better ? -1 : 1) * values.Change(shift.level, shift.size) >
         comparison.fail_limit;
}

// `tests` were measured on one kind of machine, and are in the suite's order.
void EstimateTogether(std::span<const Comparison> suite, std::span<const Scaled> values,
                      std::span<const TestHistory> tests, std::span<HistoryShifts> shifts) {
  const SuiteNoise noise = NoiseOf(tests);
  std::map<size_t, const TestHistory*> over_limit;
  for (const TestHistory& test : tests) {
    const Shift shift = ShiftOf(test, noise);
    if (IsOverLimit(suite[test.index], values[test.index], shift)) over_limit[test.index] = &test;
    shifts[test.index].plain = shift;
  }
  if (over_limit.empty()) return;
  const std::vector<TestHistory> corrected = Table(suite, tests).WithoutMachine();
  const SuiteNoise own_noise = NoiseOf(corrected);
  for (const TestHistory& test : corrected) {
    const auto measured = over_limit.find(test.index);
    if (measured == over_limit.end()) continue;
    shifts[test.index].without_machine =
        ShiftWithoutMachine(*measured->second, test, noise, own_noise);
  }
}

bool HasEnoughHistory(const Comparison& comparison) {
  const bool repeated = comparison.baseline.size() + comparison.candidate.size() > 2;
  return comparison.history.size() >= (repeated ? 4 : 2);
}

}  // namespace

std::vector<HistoryShifts> ShiftsFromHistory(std::span<const Comparison> suite,
                                             std::span<const Scaled> values) {
  std::map<uint64_t, std::vector<size_t>> by_baseline;
  for (size_t i = 0; i < suite.size(); ++i) {
    if (HasEnoughHistory(suite[i])) by_baseline[suite[i].baseline_commit].push_back(i);
  }
  std::vector<HistoryShifts> shifts(suite.size());
  for (const auto& [commit, members] : by_baseline) {
    // The baseline shows how many runs a commit has, unless some of its tests were run again.
    std::vector<double> runs;
    runs.reserve(members.size());
    for (const size_t i : members) runs.push_back(Count(suite[i].baseline));
    const auto usual_runs = static_cast<size_t>(Median(runs));
    std::vector<TestHistory> tests;
    tests.reserve(members.size());
    for (const size_t i : members) tests.push_back(MakeHistory(i, suite[i], values[i], usual_runs));
    EstimateTogether(suite, values, tests, shifts);
  }
  return shifts;
}

}  // namespace perfstream
