#include "harness/run.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "baseline/stream/compare.h"
#include "ci/host_labels.h"
#include "harness/round_runner.h"

namespace perfstream {
namespace {

constexpr int kRuns = 10;
constexpr int kRunsOfCounts = 3;  // They hardly vary, and take long.
constexpr int kRunsUntilDecided = 30;
constexpr double kBudgetUntilDecided = 600;

std::string Duration(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 90 * 60) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

std::string Title(const std::string& test, const PreparedVersion& version) {
  return version.config().name.empty() ? test : test + " on " + version.config().name;
}

class PlanRunner {
 public:
  PlanRunner(const Plan& plan, const RunOptions& options, ResultWriter& out, Progress& progress)
      : plan_(plan), options_(options), out_(out), progress_(progress) {
    for (const Case& subject : plan.cases) {
      const int usual = subject.test->instructions ? kRunsOfCounts : kRuns;
      // A suite's count is for a fixed number of runs, and reaching a verdict may take more.
      const int most = options.until_decided ? options.most_runs.value_or(kRunsUntilDecided)
                                             : subject.test->runs.value_or(usual);
      states_.push_back({.rounds_left = most});
      rounds_ = std::max(rounds_, most);
    }
  }

  void Run(std::deque<PreparedVersion>& versions) {
    std::vector<PreparedVersion*> pointers;
    pointers.reserve(versions.size());
    for (PreparedVersion& version : versions) pointers.push_back(&version);
    RoundRunner runner(
        pointers, plan_.cases, options_.until_decided,
        [&](const Result& result, const PreparedVersion& version) { Take(result, version); });
    for (size_t i = 0; i < versions.size(); ++i) Start(versions[i], i, runner);

    const double start = MonotonicNow();
    deadline_ =
        start + options_.budget.value_or(options_.until_decided ? kBudgetUntilDecided : kForever);
    for (round_ = 1; Open() > 0 && RunRound(runner); ++round_) {
      if (options_.until_decided) CloseDecided(runner);
    }
    const size_t open = Open() + exhausted_;
    if (open > 0) {
      progress_.Log(fmt::format("{} ran out with {} {}", Open() > 0 ? "the budget" : "the runs",
                                Count(open, "test"),
                                options_.until_decided ? "undecided" : "unfinished"));
    }
    progress_.Log(fmt::format("{} in {}", Count(runs_, "run"), Duration(MonotonicNow() - start)));
  }

  // Last, because some tools remember only a test's last result.
  void WriteFailures() {
    progress_.Clear();
    for (const Result& failure : failures_) out_.Write(failure);
  }

 private:
  struct State {
    int rounds_left = 0;
    double seconds = 0;  // of the last round, without warm-ups
  };

  void Start(PreparedVersion& version, size_t index, RoundRunner& runner) {
    try {
      version.Start(progress_);
    } catch (const Failure& failure) {
      progress_.Log(Title("every test", version) + ": " + failure.what(), failure.output());
      quiet_ = true;
      runner.FailVersion(index, failure);
      quiet_ = false;
    }
  }

  size_t Open() const {
    return std::ranges::count_if(states_, [](const State& state) { return state.rounds_left > 0; });
  }

  // False if the time is up. Every test gets its first run, however late.
  bool RunRound(RoundRunner& runner) {
    for (size_t i = 0; i < states_.size(); ++i) {
      State& state = states_[i];
      if (state.rounds_left == 0) continue;
      const double start = MonotonicNow();
      if (round_ > 1 && start + state.seconds > deadline_) return false;
      runner.RunRound(i, [&](const PreparedVersion& version) {
        if (progress_.Due()) progress_.Show(Status(i, version));
        ++runs_;
      });
      state.seconds =
          (MonotonicNow() - start) / (round_ == 1 ? 1 + plan_.cases[i].test->warmups : 1);
      state.rounds_left = runner.CanRun(i) ? state.rounds_left - 1 : 0;
    }
    return true;
  }

  void CloseDecided(const RoundRunner& runner) {
    const Checked checked =
        CheckAgainst(runner.Merged(), {}, {.policy = options_.policy, .looks = {round_, rounds_}});
    std::set<std::string_view> undecided;
    for (const Weighed& metric : checked.weighed) {
      if (metric.gated && !metric.evidence.settled) {
        undecided.insert(CaseIdOf(checked.results[metric.result]));
      }
    }
    exhausted_ = 0;
    for (size_t i = 0; i < states_.size(); ++i) {
      if (!undecided.contains(plan_.cases[i].id)) {
        states_[i].rounds_left = 0;
      } else if (states_[i].rounds_left == 0 && round_ >= rounds_) {
        ++exhausted_;
      }
    }
  }

  // A test that has not run yet is taken to be like the others.
  std::string Estimate() const {
    double known = 0;
    double seconds = 0;
    for (const State& state : states_) {
      known += state.seconds > 0 ? 1 : 0;
      seconds += state.seconds;
    }
    if (known == 0) return "";
    double left = 0;
    for (const State& state : states_) {
      left += state.rounds_left * (state.seconds > 0 ? state.seconds : seconds / known);
    }
    left = std::clamp(deadline_ - MonotonicNow(), 0.0, left);
    return fmt::format(", {} {} left", options_.until_decided ? "at most" : "about",
                       Duration(left));
  }

  std::string Status(size_t index, const PreparedVersion& version) const {
    const std::string rounds = options_.until_decided ? fmt::format(", {} undecided", Open())
                                                      : fmt::format(" of {}", rounds_);
    return fmt::format("round {}{}{}: {}", round_, rounds, Estimate(),
                       Title(plan_.cases[index].id, version));
  }

  void Take(const Result& result, const PreparedVersion& version) {
    if (!result.MeasurementFailed()) {
      out_.Write(result);
      return out_.Flush();
    }
    const std::string title = Title(result.test, version);
    if (!failed_.insert(title).second) return;
    failures_.push_back(result);
    if (quiet_) return;
    const std::string text = FailureText(result);
    progress_.Log(title + ": " + (result.reason.empty() ? "failed" : result.reason),
                  text.substr(text.starts_with(result.reason) ? result.reason.size() : 0));
  }

  const Plan& plan_;
  const RunOptions& options_;
  ResultWriter& out_;
  Progress& progress_;
  std::vector<State> states_;
  std::vector<Result> failures_;
  std::set<std::string> failed_;
  double deadline_ = 0;
  int rounds_ = 0;
  int round_ = 0;
  size_t runs_ = 0;
  size_t exhausted_ = 0;
  bool quiet_ = false;
};

}  // namespace

void RunPlan(const Plan& plan, const RunOptions& options, ResultWriter& out, Progress& progress,
             Doubts& doubts) {
  if (options.until_decided && plan.suite.versions.size() < 2) {
    throw Error("--until-decided needs two versions to compare");
  }
  if (options.budget && !(*options.budget > 0)) throw Error("--budget must be more than 0 seconds");
  CatchInterrupts();
  const Labels machine(HostLabels());
  out.SetScope(plan.scope, machine);
  std::deque<PreparedVersion> versions;
  for (const Version& version : plan.suite.versions)
    versions.emplace_back(plan.suite, version, machine, doubts);

  PlanRunner run(plan, options, out, progress);
  try {
    run.Run(versions);
  } catch (const std::runtime_error&) {
    run.WriteFailures();
    throw;
  }
  run.WriteFailures();
}

std::string NewStreamFile() {
  const std::string directory = UserDirectory("XDG_STATE_HOME", ".local/state");
  MakeDirectories(directory);
  return fmt::format("{}/{}-{:.4}.subunit", directory, ReplaceAll(FormatTime(Now()), ":", ""),
                     RandomId());
}

}  // namespace perfstream
