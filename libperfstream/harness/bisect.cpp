#include "harness/bisect.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "base/number.h"
#include "base/summary.h"
#include "base/text.h"
#include "base/utf8.h"
#include "baseline/stream/compare.h"
#include "explain/explainer.h"
#include "harness/auto_adapter.h"
#include "harness/round_runner.h"
#include "model/explanation_text.h"
#include "model/units.h"
#include "model/verdict_text.h"
#include "process/git.h"

namespace perfstream {
namespace {

constexpr int kMostRuns = 30;
// The two ends get at least this many runs, since every later step is judged by their difference.
constexpr int kLeastRunsOfEnds = 5;
constexpr int kSearches = 3;

using Commits = std::vector<std::string>;

bool ExcludesZero(const Evidence& evidence) { return evidence.low > 0 || evidence.high < 0; }

// One metric on two commits, which were measured in turns.
struct Difference {
  std::string case_id;
  std::string test;
  std::string metric;
  std::string unit;
  Limits limits;
  Comparison comparison;
  Evidence evidence;

  // A tiny change does not count, since even exact counts move with the length of a checkout's
  // path.
  bool Matters() const {
    return ExcludesZero(evidence) && 100 * std::abs(evidence.change) > limits.fail / 5;
  }
};

// A commit cannot be built or measured.
struct Unusable {
  std::string commit;
  Failure failure;
};

std::string Short(const std::string& commit) { return std::string(ShortCommit(commit)); }

std::string Describe(const Difference& difference) {
  const Comparison& runs = difference.comparison;
  const Evidence& evidence = difference.evidence;
  return fmt::format("{} to {}, {} ({} to {}, {} each)",
                     FormatQuantity(Median(runs.baseline), difference.unit),
                     FormatQuantity(Median(runs.candidate), difference.unit),
                     FormatChange(100 * evidence.change), FormatChange(100 * evidence.low),
                     FormatChange(100 * evidence.high), Count(runs.candidate.size(), "run"));
}

bool Matches(const std::string& glob, const std::string& id) {
  return glob.empty() || glob == id || AnyGlobMatches({glob, glob + "(*)"}, id);
}

// Which tests an adapter will report is known only by running it.
bool MayReport(const Case& subject, const std::string& glob) {
  if (subject.test->adapter.empty()) return false;
  const ParsedTestId wanted = ParseTestId(glob);
  const std::string literal = wanted.name.substr(0, wanted.name.find_first_of("*?"));
  const std::string prefix = subject.test->name + ".";
  if (!literal.starts_with(prefix) && (literal == wanted.name || !prefix.starts_with(literal))) {
    return false;
  }
  return std::ranges::none_of(subject.parameters, [&](const Label& own) {
    const auto given = std::ranges::find(wanted.parameters, own.key, &Label::key);
    return given != wanted.parameters.end() && !GlobMatches(given->value, own.value);
  });
}

class Bisector {
 public:
  Bisector(const BisectOptions& options, Progress& progress, Doubts& doubts)
      : options_(options),
        progress_(progress),
        doubts_(doubts),
        plan_(MakePlan(options.plan, doubts)),
        repository_(plan_.suite.versions[0].directory),
        most_runs_(options.plan.runs.value_or(kMostRuns)),
        allow_steady_(options.metric != measured::kTime) {
    if (plan_.suite.versions.size() != 2) throw Error("give two commits, not a range or a glob");
    if (most_runs_ < 3) throw Error("--runs must be at least 3, to tell a change from noise");
    std::erase_if(plan_.cases, [&](const Case& subject) {
      return !Matches(options.test, subject.id) && !MayReport(subject, options.test);
    });
    if (plan_.cases.empty()) {
      throw Error("no test matches {}; 'perfstream-run --list' shows them", Quote(options.test));
    }
  }

  Bisection Run() {
    const std::string older = repository_.Require(options_.plan.revisions[0]);
    const std::string newer = repository_.Require(options_.plan.revisions[1]);
    const Commits line = Line(older, newer);
    try {
      whole_ = MeasureEnds(older, newer);
      // Noise alone gives a doubtful difference now and then, but seldom twice running.
      const bool certain =
          whole_.evidence.settled && 100 * std::abs(whole_.evidence.change) > whole_.limits.fail;
      if (whole_.Matters() && !certain) whole_ = MeasureEnds(older, newer);
      const std::string subject = whole_.test + " " + whole_.metric;
      const std::string ends = fmt::format("{}: {}\n", Printable(subject), Describe(whole_));
      if (!whole_.Matters()) return {false, "The ends do not differ enough to search.\n" + ends};
      allow_steady_ = whole_.metric == measured::kCpuTime;
      std::erase_if(plan_.cases, [&](const Case& one) { return one.id != whole_.case_id; });
      progress_.Log(fmt::format("the ends differ in {} by {}", subject,
                                FormatChange(100 * whole_.evidence.change)));
      Bisection result = Search(line);
      result.report += "Between the ends, " + ends + why_;
      return result;
    } catch (const Unusable& unusable) {
      progress_.Log(Short(unusable.commit) + " failed", unusable.failure.output());
      throw Error("cannot measure {}: {}", Title(unusable.commit), unusable.failure.what());
    }
  }

 private:
  std::string Title(const std::string& commit) const {
    return Printable(commit + " " +
                     repository_.Ask({"log", "-1", "--no-show-signature", "--format=%s", commit}));
  }

  // From `older` to `newer`, by first parents where those lead there.
  Commits Line(const std::string& older, const std::string& newer) const {
    if (older == newer) throw Error("both ends are the commit {}", Short(older));
    const std::string listing =
        repository_.Ask({"rev-list", "--ancestry-path", older + ".." + newer, "--parents"});
    std::map<std::string_view, std::vector<std::string_view>> parents = {{older, {}}};
    for (const std::string_view row : Split(listing, '\n')) {
      const std::vector<std::string_view> ids = Words(row);
      parents[ids[0]].assign(ids.begin() + 1, ids.end());
    }
    Commits line = {newer};
    while (line.back() != older) {
      const std::vector<std::string_view>& choices = parents[line.back()];
      const auto next =
          std::ranges::find_if(choices, [&](auto id) { return parents.contains(id); });
      if (next == choices.end()) {
        throw Error("{} is not an ancestor of {}; give the older first, or their 'git merge-base'",
                    Short(older), Short(newer));
      }
      line.emplace_back(*next);
    }
    std::ranges::reverse(line);
    return line;
  }

  std::unique_ptr<PreparedVersion> Start(const std::string& commit) {
    Version config = plan_.suite.versions[0];
    config.name = Short(commit);
    config.revision = commit;
    auto version = std::make_unique<PreparedVersion>(plan_.suite, config, Labels(), doubts_);
    try {
      version->Start(progress_);
    } catch (const Failure& failure) {
      throw Unusable{commit, failure};
    }
    return version;
  }

  // Says whether the gate is to see a metric, and may change its direction.
  using MetricChoice = std::function<bool(const Result&, Metric&)>;

  // Runs both commits until the gate has settled the chosen metrics, and returns the largest
  // change.
  Difference Measure(const std::string& older, const std::string& newer, int least_runs,
                     const Policy& policy, const MetricChoice& choose) {
    const std::unique_ptr<PreparedVersion> first = Start(older);
    const std::unique_ptr<PreparedVersion> second = Start(newer);
    ChooseAdapters({first.get(), second.get()}, plan_.cases, progress_);
    int round = 0;
    RoundRunner runner({first.get(), second.get()}, plan_.cases,
                       {.keep_results = true,
                        .allow_steady = allow_steady_,
                        .take_result =
                            [](const Result& result, const PreparedVersion& version) {
                              if (result.status == Status::kSuccess || !result.origin.empty())
                                return;
                              throw Unusable{version.config().revision,
                                             Failure(result.reason, FailureText(result))};
                            },
                        .before_run =
                            [&](size_t, const PreparedVersion& version) {
                              if (progress_.Due())
                                progress_.Show(
                                    fmt::format("run {} of {}", round + 1, version.config().name),
                                    std::nullopt);
                            }});
    while (true) {
      for (size_t i = 0; i < plan_.cases.size(); ++i) runner.RunRound(i);
      round = most_runs_;
      for (size_t i = 0; i < plan_.cases.size(); ++i) round = std::min(round, runner.rounds(i));
      std::vector<Result> run = runner.Merged();
      for (Result& result : run) {
        for (Metric& metric : std::exchange(result.metrics, {})) {
          if (choose(result, metric)) result.metrics.push_back(std::move(metric));
        }
      }
      const Checked checked =
          CheckAgainst(std::move(run), {}, {.policy = policy, .looks = {round, most_runs_}});
      if (checked.weighed.empty()) {
        const std::string wanted =
            options_.metric.empty() ? "a gated metric" : Quote(options_.metric);
        throw Unusable{newer, Failure("no chosen test reports " + wanted)};
      }
      const bool settled =
          std::ranges::all_of(checked.weighed, &Evidence::settled, &Weighed::evidence);
      if (!(settled && round >= least_runs) && round < most_runs_) continue;
      progress_.Clear();
      for (const Doubt& doubt : runner.Finish().doubts.all()) doubts_.Add(doubt);
      return Largest(checked, policy);
    }
  }

  static Difference Largest(const Checked& checked, const Policy& policy) {
    const Weighed& largest = *std::ranges::max_element(checked.weighed, {}, [](const Weighed& one) {
      return std::pair(ExcludesZero(one.evidence), std::abs(one.evidence.change));
    });
    const Result& result = checked.results[largest.result];
    const Metric& metric = result.metrics[largest.metric];
    return {CaseIdOf(result),
            result.test,
            metric.name,
            metric.unit,
            policy.LimitsFor(result.test, metric.name, result.labels),
            largest.comparison,
            largest.evidence};
  }

  Difference MeasureEnds(const std::string& older, const std::string& newer) {
    const Policy& policy = options_.policy;
    return Measure(older, newer, kLeastRunsOfEnds, policy,
                   [&](const Result& result, Metric& metric) {
                     if (!Matches(options_.test, result.test)) return false;
                     if (!options_.metric.empty()) return metric.name == options_.metric;
                     return policy.LimitsFor(result.test, metric.name, result.labels)
                         .Gates(metric.better, metric.gated);
                   });
  }

  // The size of a share of the whole change. It is taken as a ratio, because noise grows with the
  // value: half of a hundredfold change is a tenfold one.
  double Share(double part) const {
    const double change = std::min(whole_.evidence.change, 1e6);  // infinite from a value of zero
    return std::abs(change > -1 ? std::pow(1 + change, part) - 1 : part * change);
  }

  // Compares two commits, with the fail limit at `part` of the whole change. Returns their
  // difference if it is over that limit.
  std::optional<Difference> Moves(const std::string& older, const std::string& newer, double part) {
    const bool falls = whole_.evidence.change < 0;
    Policy policy;
    policy.defaults.statistic = whole_.limits.statistic;
    policy.defaults.fail = 100 * Share(part);
    policy.defaults.gate = true;
    Difference difference =
        Measure(older, newer, 0, policy, [&](const Result& result, Metric& metric) {
          metric.better = falls ? Better::kHigher : Better::kLower;
          return result.test == whole_.test && metric.name == whole_.metric;
        });
    progress_.Log(fmt::format("{} to {}: {}", Short(older), Short(newer), Describe(difference)));
    if ((falls ? -1 : 1) * difference.evidence.change <= Share(part)) return std::nullopt;
    return difference;
  }

  // The commits from the last that is like the older end to the first that is like the newer.
  Commits Narrow(const Commits& line) {
    size_t low = 0;
    size_t high = line.size() - 1;
    while (true) {
      std::vector<size_t> usable;
      for (size_t i = low + 1; i < high; ++i) {
        if (!skipped_.contains(line[i])) usable.push_back(i);
      }
      if (usable.empty()) return {line.begin() + low, line.begin() + high + 1};
      const size_t middle = usable[usable.size() / 2];
      progress_.Log(Count(high - low, "commit") + " left");
      try {
        // The older end runs again each time, because the machine's speed drifts.
        (Moves(line[0], line[middle], 0.5) ? high : low) = middle;
      } catch (const Unusable& unusable) {
        if (unusable.commit != line[middle]) throw;
        progress_.Log(fmt::format("skipping {}: {}", Short(line[middle]), unusable.failure.what()));
        skipped_.insert(line[middle]);
      }
    }
  }

  // The cause may be on the branch that a merge brought in.
  std::optional<Bisection> SearchBranch(const std::string& before, const std::string& merge) {
    for (const std::string& tip : repository_.ParentsOf(merge)) {
      const std::string base = repository_.Try({"merge-base", before, tip}).value_or(tip);
      try {
        if (base == tip || !Moves(base, tip, 0.5)) continue;
        Bisection inner = Search(Line(base, tip));
        if (!inner.found) continue;
        inner.report += "It was merged by " + Title(merge) + "\n";
        return inner;
      } catch (const Unusable& unusable) {
        progress_.Log(
            fmt::format("skipping the branch at {}: {}", Short(tip), unusable.failure.what()));
      }
    }
    return std::nullopt;
  }

  std::string Why(const std::string& older, const std::string& newer) {
    std::vector<Case> cases = plan_.cases;
    auto test = std::make_shared<Test>(*cases[0].test);
    test->profile = Profiling::kAlways;
    cases[0].test = test;
    const std::unique_ptr<PreparedVersion> first = Start(older);
    const std::unique_ptr<PreparedVersion> second = Start(newer);
    std::map<Role, Result> profiled;
    RoundRunner runner({first.get(), second.get()}, cases,
                       {.allow_steady = false,
                        .take_result =
                            [&](const Result& result, const PreparedVersion&) {
                              if (result.origin.empty()) profiled[result.role] = result;
                            },
                        .before_run = [](size_t, const PreparedVersion&) {}});
    progress_.Log("profiling " + Short(newer));
    runner.RunRound(0);
    for (int round = 0; round < kProfileRounds; ++round) runner.RunProfileRound(0);
    for (const Doubt& doubt : runner.Finish().doubts.all()) doubts_.Add(doubt);
    return ExplanationText(Explainer(repository_.directory())
                               .Explain(profiled[Role::kBaseline], profiled[Role::kCandidate],
                                        whole_.evidence.change > 0));
  }

  Bisection Report(const Commits& range, const Difference& step) {
    std::string report;
    if (range.size() == 2) {
      if (std::optional<Bisection> inner = SearchBranch(range[0], range[1])) return *inner;
      report =
          fmt::format("The cause is {}\nAt that commit: {}\n", Title(range[1]), Describe(step));
      if (!options_.no_explanation) why_ = Why(range[0], range[1]);
    } else {
      report = "The cause is one of these, since all but the last cannot be built or measured:\n";
      for (size_t i = 1; i < range.size(); ++i) report += "  " + Title(range[i]) + "\n";
      report += fmt::format("Across them: {}\n", Describe(step));
    }
    if (std::max(std::abs(step.evidence.low), std::abs(step.evidence.high)) < Share(0.5)) {
      report += "That is less than half of the change, so other commits have a part in it.\n";
    }
    return {range.size() == 2, report};
  }

  // One wrong step would blame an innocent commit, so the answer has to hold in fresh runs.
  Bisection Search(const Commits& line) {
    Commits range;
    for (int search = 0; search < kSearches; ++search) {
      if (search > 0) progress_.Log("that step did not repeat; searching again");
      range = Narrow(line);
      const std::optional<Difference> step = Moves(range.front(), range.back(), 0.2);
      if (step && ExcludesZero(step->evidence)) return Report(range, *step);
    }
    return {false,
            fmt::format("No one commit stands out: the change is gradual, or the noise is too "
                        "large.\nHalf of it is reached near {}\n",
                        Title(range.back()))};
  }

  const BisectOptions& options_;
  Progress& progress_;
  Doubts& doubts_;
  Plan plan_;
  Repository repository_;
  int most_runs_;
  bool allow_steady_;  // Steady runs have no wall time.
  Difference whole_;
  std::string why_;
  std::set<std::string> skipped_;
};

}  // namespace

Bisection Bisect(const BisectOptions& options, Progress& progress, Doubts& doubts) {
  CatchInterrupts();
  return Bisector(options, progress, doubts).Run();
}

}  // namespace perfstream
