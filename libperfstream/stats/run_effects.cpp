#include "stats/run_effects.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/summary.h"
#include "stats/vectors.h"

namespace perfstream {
namespace {

using Vector = std::vector<double>;

constexpr size_t kMostPatterns = 3;  // Such as the CPU, the memory and the disk of each runner.
constexpr size_t kTestsPerPattern = 6;
constexpr size_t kRunsPerPattern = 6;
constexpr size_t kMostRuns = 400;  // With more, run effects average out.
constexpr size_t kFolds = 8;
constexpr int kIterations = 20;
constexpr double kMostVarianceLeft = 0.5;
constexpr double kMostChanceDeviations = 2.5;
constexpr double kTiny = 1e-12;

// One test's runs: the baseline's, then the candidate's.
struct Profile {
  size_t index = 0;   // In the suite.
  Vector deviations;  // Each from the mean of its side.
  double squares = 0;
  double shift = 0;
  double baseline = 0;  // Its mean.
};

// A way in which runs differ, shared by many tests.
struct Pattern {
  Vector runs;       // Of length one, and at right angles to the other patterns.
  double shift = 0;  // How much more of it the candidate's runs had.
};

Profile MakeProfile(size_t index, const Scaled& values) {
  Profile profile;
  profile.index = index;
  const double baseline = Mean(values.baseline);
  const double candidate = Mean(values.candidate);
  for (const double value : values.baseline) profile.deviations.push_back(value - baseline);
  for (const double value : values.candidate) profile.deviations.push_back(value - candidate);
  profile.squares = Dot(profile.deviations, profile.deviations);
  profile.shift = candidate - baseline;
  profile.baseline = baseline;
  return profile;
}

// The leading principal components, by power iteration. Each test has an equal say.
std::vector<Pattern> FindPatterns(std::span<const Profile* const> tests, size_t count) {
  std::vector<Pattern> patterns;
  while (patterns.size() < count) {
    Vector runs = tests[patterns.size()]->deviations;
    for (int i = 0; i < kIterations; ++i) {
      Vector next(runs.size());
      for (const Profile* test : tests) {
        AddMultiple(next, Dot(test->deviations, runs) / test->squares, test->deviations);
      }
      for (const Pattern& known : patterns) AddMultiple(next, -Dot(next, known.runs), known.runs);
      const double length = std::sqrt(Dot(next, next));
      if (length < kTiny) return patterns;
      std::ranges::transform(next, runs.begin(), [&](double x) { return x / length; });
    }
    patterns.push_back({.runs = std::move(runs)});
  }
  return patterns;
}

// Regresses the tests' shifts on how much each follows each pattern. Cauchy weights keep the few
// tests that really changed from being taken for the machine. `chance` turns a sum of squares into
// the variance of a shift.
void FitShifts(std::span<const Profile* const> tests, double chance, std::span<Pattern> patterns) {
  std::vector<Vector> loadings(patterns.size());
  Vector left;
  Vector variances;
  for (const Profile* test : tests) {
    double own = test->squares;
    for (size_t k = 0; k < patterns.size(); ++k) {
      loadings[k].push_back(Dot(test->deviations, patterns[k].runs));
      own -= loadings[k].back() * loadings[k].back();
    }
    left.push_back(test->shift);
    variances.push_back(std::max(own, test->squares / 100) * chance);
  }
  for (int i = 0; i < 2 * kIterations; ++i) {
    for (size_t k = 0; k < patterns.size(); ++k) {
      double products = 0;
      double squares = kTiny;
      for (size_t t = 0; t < tests.size(); ++t) {
        const double weight = loadings[k][t] / (4 * variances[t] + left[t] * left[t]);
        products += weight * left[t];
        squares += weight * loadings[k][t];
      }
      patterns[k].shift += products / squares;
      AddMultiple(left, -products / squares, loadings[k]);
    }
  }
}

// Tests with the same numbers of runs, taken to have run together.
class Group {
 public:
  Group(size_t baseline_runs, size_t candidate_runs, std::span<const Profile> tests)
      : baseline_runs_(static_cast<std::ptrdiff_t>(baseline_runs)),
        tests_(tests),
        pattern_count_(std::min({kMostPatterns, tests.size() / kTestsPerPattern,
                                 (baseline_runs + candidate_runs) / kRunsPerPattern})),
        freedom_(static_cast<double>(baseline_runs + candidate_runs - 2)),
        chance_((1 / static_cast<double>(baseline_runs) + 1 / static_cast<double>(candidate_runs)) /
                freedom_) {}

  void Estimate(std::span<std::optional<Shift>> shifts) {
    if (pattern_count_ == 0) return;
    for (size_t fold = 0; fold < std::min(kFolds, tests_.size()); ++fold) EstimateFold(fold);
    if (Median(variance_left_) > kMostVarianceLeft) return;
    for (const auto& [index, shift] : found_) shifts[index] = shift;
  }

 private:
  // A test has no part in the patterns it is corrected by, or it would explain itself.
  void EstimateFold(size_t fold) {
    std::vector<const Profile*> others;
    for (size_t t = 0; t < tests_.size(); ++t) {
      if (t % kFolds != fold) others.push_back(&tests_[t]);
    }
    std::vector<Pattern> patterns = FindPatterns(others, pattern_count_);
    FitShifts(others, chance_, patterns);
    for (size_t t = fold; t < tests_.size(); t += kFolds) Correct(tests_[t], patterns);
  }

  void Correct(const Profile& test, std::span<const Pattern> patterns) {
    Vector own = test.deviations;
    double predicted = 0;
    double explained = 0;
    double leverage = 0;
    for (const Pattern& pattern : patterns) {
      const double loading = Dot(test.deviations, pattern.runs);
      AddMultiple(own, -loading, pattern.runs);
      predicted += loading * pattern.shift;
      explained += loading * loading;
      leverage += pattern.shift * pattern.shift;
    }
    const auto fitted = static_cast<double>(patterns.size());
    variance_left_.push_back(Dot(own, own) / test.squares * freedom_ / (freedom_ - fitted));
    if (std::abs(predicted) > kMostChanceDeviations * std::sqrt(explained * chance_)) return;

    const auto middle = own.begin() + baseline_runs_;
    Shift shift = ShiftOfRuns({own.begin(), middle}, {middle, own.end()}, static_cast<int>(fitted));
    shift.level += test.baseline + predicted;
    shift.size += test.shift - predicted;
    shift.machine_removed = true;
    shift.leverage =
        (shift.leverage + leverage) * (1 + fitted / static_cast<double>(tests_.size()));
    if (shift.variance > 0) found_.emplace_back(test.index, shift);
  }

  std::ptrdiff_t baseline_runs_;
  std::span<const Profile> tests_;
  size_t pattern_count_;
  double freedom_;
  double chance_;
  Vector variance_left_;
  std::vector<std::pair<size_t, Shift>> found_;
};

}  // namespace

std::vector<std::optional<Shift>> ShiftsWithoutRunEffects(std::span<const Scaled> suite) {
  std::map<std::pair<size_t, size_t>, std::vector<Profile>> by_runs;
  for (size_t i = 0; i < suite.size(); ++i) {
    const Scaled& values = suite[i];
    const std::pair runs(values.baseline.size(), values.candidate.size());
    if (!values.logarithmic || runs.first + runs.second > kMostRuns) continue;
    Profile profile = MakeProfile(i, values);
    if (profile.squares > kTiny) by_runs[runs].push_back(std::move(profile));
  }
  std::vector<std::optional<Shift>> shifts(suite.size());
  for (const auto& [runs, tests] : by_runs) Group(runs.first, runs.second, tests).Estimate(shifts);
  return shifts;
}

}  // namespace perfstream
