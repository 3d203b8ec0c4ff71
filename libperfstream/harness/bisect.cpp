#include "harness/bisect.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/number.h"
#include "base/summary.h"
#include "base/text.h"
#include "base/utf8.h"
#include "gate/wording.h"
#include "harness/contest.h"
#include "model/units.h"
#include "process/git.h"

namespace perfstream {
namespace {

constexpr int kMostRuns = 30;
// The ends get these at least, since every later step is judged by their difference.
constexpr int kLeastRunsOfEnds = 5;
constexpr int kSearches = 3;

using Commits = std::vector<std::string>;

// Two commits, measured in turns.
struct Difference {
  Question question;
  Evidence evidence;

  bool IsReal() const { return evidence.low > 0 || evidence.high < 0; }
  // Even exact counts move a little with the length of a path.
  bool Matters() const {
    return IsReal() && std::abs(evidence.change) > question.comparison.fail_limit / 5;
  }
};

// A commit cannot be built or measured.
struct Unusable {
  std::string commit;
  Failure failure;
};

std::string Short(const std::string& commit) { return std::string(ShortCommit(commit)); }

std::string Describe(const Difference& difference) {
  const auto& [question, evidence] = difference;
  return fmt::format("{} to {}, {} ({} to {}, {} each)",
                     FormatQuantity(Median(question.comparison.baseline), question.unit),
                     FormatQuantity(Median(question.comparison.candidate), question.unit),
                     FormatChange(100 * evidence.change), FormatChange(100 * evidence.low),
                     FormatChange(100 * evidence.high),
                     Count(question.comparison.candidate.size(), "run"));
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
  explicit Bisector(const BisectOptions& options)
      : options_(options),
        plan_(MakePlan(options.wishes)),
        repository_(plan_.suite.versions[0].directory),
        most_runs_(options.wishes.runs.value_or(kMostRuns)) {
    if (most_runs_ < 3) throw Error("--runs must be at least 3, to tell a change from noise");
    std::erase_if(plan_.cases, [&](const Case& subject) {
      return !Matches(options.test, subject.id) && !MayReport(subject, options.test);
    });
    if (plan_.cases.empty()) {
      throw Error("no test matches {}; 'perfstream-run --list' shows them", Quote(options.test));
    }
  }

  Bisection Run() {
    const std::string older = repository_.Require(options_.wishes.revisions[0]);
    const std::string newer = repository_.Require(options_.wishes.revisions[1]);
    const Commits line = Line(older, newer);
    try {
      whole_ = MeasureEnds(older, newer);
      // Noise alone gives a doubtful difference now and then, but seldom twice running.
      const bool certain =
          whole_.evidence.settled && whole_.evidence.conclusion == Conclusion::kLargeDrop;
      if (whole_.Matters() && !certain) whole_ = MeasureEnds(older, newer);
      const std::string subject = whole_.question.test + " " + whole_.question.metric;
      const std::string ends = fmt::format("{}: {}\n", Printable(subject), Describe(whole_));
      if (!whole_.Matters()) return {false, "The ends do not differ enough to search.\n" + ends};
      plan_.cases = {plan_.cases[whole_.question.case_index]};
      progress_.Note(fmt::format("the ends differ in {} by {}", subject,
                                 FormatChange(100 * whole_.evidence.change)));
      Bisection result = Search(line);
      result.report += "Between the ends, " + ends;
      return result;
    } catch (const Unusable& unusable) {
      progress_.Note(Short(unusable.commit) + " failed", unusable.failure.output());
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

  std::unique_ptr<Site> Start(const std::string& commit) {
    Version version = plan_.suite.versions[0];
    version.name = Short(commit);
    version.revision = commit;
    auto site = std::make_unique<Site>(plan_.suite, version, Labels());
    try {
      site->Start(progress_);
    } catch (const Failure& failure) {
      throw Unusable{commit, failure};
    }
    return site;
  }

  // Runs both until the questions that `keep` accepts are settled, and returns the largest change.
  Difference Measure(const std::string& older, const std::string& newer, int least_runs,
                     const std::function<bool(Question&)>& keep) {
    const std::unique_ptr<Site> first = Start(older);
    const std::unique_ptr<Site> second = Start(newer);
    Contest contest(
        {first.get(), second.get()}, plan_.cases, true, [](const Result& result, const Site& site) {
          if (result.status == Status::kSuccess || !result.origin.empty()) return;
          throw Unusable{site.version().revision, Failure(result.reason, FailureText(result))};
        });
    for (int round = 1;; ++round) {
      for (size_t i = 0; i < plan_.cases.size(); ++i) {
        contest.Turn(i, [&](const Site& site) {
          if (progress_.Due())
            progress_.Show(fmt::format("run {} of {}", round, site.version().name));
        });
      }
      std::vector<Question> questions;
      for (Question& question : contest.Questions(options_.policy)) {
        if (keep(question)) questions.push_back(std::move(question));
      }
      if (questions.empty()) {
        const std::string wanted =
            options_.metric.empty() ? "a gated metric" : Quote(options_.metric);
        throw Unusable{newer, Failure("no chosen test reports " + wanted)};
      }
      const std::vector<Evidence> evidence = Weigh(questions, {round, most_runs_});
      const bool settled = std::ranges::all_of(evidence, &Evidence::settled);
      if ((settled && round >= least_runs) || round == most_runs_)
        return Largest(questions, evidence);
    }
  }

  static Difference Largest(const std::vector<Question>& questions,
                            const std::vector<Evidence>& evidence) {
    const auto rank = [](const Difference& d) {
      return std::pair(d.IsReal(), std::abs(d.evidence.change));
    };
    Difference largest = {questions[0], evidence[0]};
    for (size_t i = 1; i < questions.size(); ++i) {
      const Difference other = {questions[i], evidence[i]};
      if (rank(other) > rank(largest)) largest = other;
    }
    return largest;
  }

  Difference MeasureEnds(const std::string& older, const std::string& newer) {
    return Measure(older, newer, kLeastRunsOfEnds, [&](Question& question) {
      // A gain is weighed as strictly as a loss, or a lucky one would end the runs.
      Comparison& runs = question.comparison;
      runs.higher_is_better = Median(runs.candidate) < Median(runs.baseline);
      return Matches(options_.test, question.test) &&
             (options_.metric.empty() ? question.gated : question.metric == options_.metric);
    });
  }

  // The size of a share of the whole change. Noise multiplies, so half of a hundredfold is tenfold.
  double Share(double part) const {
    const double change = std::min(whole_.evidence.change, 1e6);  // infinite from a value of zero
    return std::abs(change > -1 ? std::pow(1 + change, part) - 1 : part * change);
  }

  // As a gate that fails at `part` of the whole change would. Returns it if it is that large.
  std::optional<Difference> Moves(const std::string& older, const std::string& newer, double part) {
    const bool falls = whole_.evidence.change < 0;
    Difference difference = Measure(older, newer, 0, [&](Question& question) {
      question.comparison.higher_is_better = falls;
      question.comparison.fail_limit = Share(part);
      question.comparison.warn_limit = 0;
      return question.test == whole_.question.test && question.metric == whole_.question.metric;
    });
    progress_.Note(fmt::format("{} to {}: {}", Short(older), Short(newer), Describe(difference)));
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
      progress_.Note(Count(high - low, "commit") + " left");
      try {
        // The older end runs again each time, because the machine's speed drifts.
        (Moves(line[0], line[middle], 0.5) ? high : low) = middle;
      } catch (const Unusable& unusable) {
        if (unusable.commit != line[middle]) throw;
        progress_.Note(
            fmt::format("skipping {}: {}", Short(line[middle]), unusable.failure.what()));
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
        progress_.Note(
            fmt::format("skipping the branch at {}: {}", Short(tip), unusable.failure.what()));
      }
    }
    return std::nullopt;
  }

  Bisection Report(const Commits& range, const Difference& step) {
    std::string report;
    if (range.size() == 2) {
      if (std::optional<Bisection> inner = SearchBranch(range[0], range[1])) return *inner;
      report =
          fmt::format("The cause is {}\nAt that commit: {}\n", Title(range[1]), Describe(step));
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
      if (search > 0) progress_.Note("that step did not repeat; searching again");
      range = Narrow(line);
      const std::optional<Difference> step = Moves(range.front(), range.back(), 0.2);
      if (step && step->IsReal()) return Report(range, *step);
    }
    return {false,
            fmt::format("No one commit stands out: the change is gradual, or the noise is too "
                        "large.\nHalf of it is reached near {}\n",
                        Title(range.back()))};
  }

  const BisectOptions& options_;
  Plan plan_;
  Repository repository_;
  int most_runs_;
  Progress progress_;
  Difference whole_;
  std::set<std::string> skipped_;
};

}  // namespace

Bisection Bisect(const BisectOptions& options) {
  CatchInterrupts();
  return Bisector(options).Run();
}

}  // namespace perfstream
