#include "harness/run.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "ci/host_labels.h"
#include "harness/contest.h"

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

std::string Title(const std::string& test, const Site& site) {
  return site.version().name.empty() ? test : test + " on " + site.version().name;
}

class Run {
 public:
  Run(const Plan& plan, const RunOptions& options, ResultWriter& out)
      : plan_(plan), options_(options), out_(out) {
    for (const Case& subject : plan.cases) {
      const int usual = subject.test->instructions ? kRunsOfCounts : kRuns;
      // A suite's count is for running blind. Deciding may take more.
      const int most = options.until_decided ? options.most_runs.value_or(kRunsUntilDecided)
                                             : subject.test->runs.value_or(usual);
      states_.push_back({.turns_left = most});
      rounds_ = std::max(rounds_, most);
    }
  }

  void Play(std::deque<Site>& sites) {
    std::vector<Site*> players;
    players.reserve(sites.size());
    for (Site& site : sites) players.push_back(&site);
    Contest contest(players, plan_.cases, options_.until_decided,
                    [&](const Result& result, const Site& site) { Take(result, site); });
    for (size_t i = 0; i < sites.size(); ++i) Start(sites[i], i, contest);

    const double start = MonotonicNow();
    deadline_ =
        start + options_.budget.value_or(options_.until_decided ? kBudgetUntilDecided : kForever);
    for (round_ = 1; Open() > 0 && PlayRound(contest); ++round_) {
      if (options_.until_decided) CloseDecided(contest);
    }
    progress_.Clear();
    const size_t open = Open() + exhausted_;
    if (open > 0) {
      progress_.Note(fmt::format("{} ran out with {} {}", Open() > 0 ? "the budget" : "the runs",
                                 Count(open, "test"),
                                 options_.until_decided ? "undecided" : "unfinished"));
    }
    progress_.Note(fmt::format("{} in {}", Count(runs_, "run"), Duration(MonotonicNow() - start)));
  }

  // Last, because some tools remember only a test's last result.
  void WriteFailures() {
    progress_.Clear();
    for (const Result& failure : failures_) out_.Write(failure);
  }

 private:
  struct State {
    int turns_left = 0;
    double seconds = 0;  // of the last turn, without warm-ups
  };

  void Start(Site& site, size_t index, Contest& contest) {
    try {
      site.Start(progress_);
    } catch (const Failure& failure) {
      progress_.Note(Title("every test", site) + ": " + failure.what(), failure.output());
      quiet_ = true;
      contest.Withdraw(index, failure);
      quiet_ = false;
    }
  }

  size_t Open() const {
    return std::ranges::count_if(states_, [](const State& state) { return state.turns_left > 0; });
  }

  // False if the time is up. Every test gets its first run, however late.
  bool PlayRound(Contest& contest) {
    for (size_t i = 0; i < states_.size(); ++i) {
      State& state = states_[i];
      if (state.turns_left == 0) continue;
      const double start = MonotonicNow();
      if (round_ > 1 && start + state.seconds > deadline_) return false;
      contest.Turn(i, [&](const Site& site) {
        if (progress_.Due()) progress_.Show(Status(i, site));
        ++runs_;
      });
      state.seconds =
          (MonotonicNow() - start) / (round_ == 1 ? 1 + plan_.cases[i].test->warmups : 1);
      state.turns_left = contest.Players(i) == 0 ? 0 : state.turns_left - 1;
    }
    return true;
  }

  void CloseDecided(const Contest& contest) {
    std::vector<Question> questions = contest.Questions(options_.policy);
    std::erase_if(questions, [](const Question& question) { return !question.gated; });
    const std::vector<Evidence> evidence = Weigh(questions, {.index = round_, .planned = rounds_});
    std::set<size_t> undecided;
    for (size_t i = 0; i < questions.size(); ++i) {
      if (!evidence[i].settled) undecided.insert(questions[i].case_index);
    }
    for (size_t i = 0; i < states_.size(); ++i) {
      if (!undecided.contains(i)) states_[i].turns_left = 0;
      if (undecided.contains(i) && contest.turns(i) == rounds_) ++exhausted_;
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
      left += state.turns_left * (state.seconds > 0 ? state.seconds : seconds / known);
    }
    left = std::clamp(deadline_ - MonotonicNow(), 0.0, left);
    return fmt::format(", {} {} left", options_.until_decided ? "at most" : "about",
                       Duration(left));
  }

  std::string Status(size_t index, const Site& site) const {
    const std::string rounds = options_.until_decided ? fmt::format(", {} undecided", Open())
                                                      : fmt::format(" of {}", rounds_);
    return fmt::format("round {}{}{}: {}", round_, rounds, Estimate(),
                       Title(plan_.cases[index].id, site));
  }

  void Take(const Result& result, const Site& site) {
    if (!result.MeasurementFailed()) {
      out_.Write(result);
      return out_.Flush();
    }
    const std::string title = Title(result.test, site);
    if (!failed_.insert(title).second) return;
    failures_.push_back(result);
    if (quiet_) return;
    const std::string text = FailureText(result);
    progress_.Note(title + ": " + (result.reason.empty() ? "failed" : result.reason),
                   text.substr(text.starts_with(result.reason) ? result.reason.size() : 0));
  }

  const Plan& plan_;
  const RunOptions& options_;
  ResultWriter& out_;
  Progress progress_;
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

void RunPlan(const Plan& plan, const RunOptions& options, ResultWriter& out) {
  if (options.until_decided && plan.suite.versions.size() < 2) {
    throw Error("--until-decided needs two versions to compare");
  }
  if (options.budget && !(*options.budget > 0)) throw Error("--budget must be more than 0 seconds");
  CatchInterrupts();
  const Labels machine(HostLabels());
  out.SetScope(plan.scope, machine);
  std::deque<Site> sites;
  for (const Version& version : plan.suite.versions)
    sites.emplace_back(plan.suite, version, machine);

  Run run(plan, options, out);
  try {
    run.Play(sites);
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
