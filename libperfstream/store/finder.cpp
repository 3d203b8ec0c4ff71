#include "store/finder.h"

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "base/clock.h"
#include "base/text.h"
#include "model/machine.h"
#include "model/selection.h"
#include "store/run_id.h"

namespace perfstream::sql {
namespace {

using PullRequests = HistoryQuery::PullRequests;
using Runs = std::vector<FoundRun>;

constexpr size_t kCommitsPerStatement = 200;
constexpr size_t kRunsPerStatement = 200;

const std::string& PlaceOf(const FoundRun& run) {
  return run.commit.empty() ? run.time : run.commit;
}

// Keeps the runs of the `count` latest commits, and returns how many commits there were.
size_t KeepLatest(size_t count, Runs& runs) {
  std::unordered_map<std::string, size_t> ranks;
  for (size_t i = runs.size(); i-- > 0;) ranks.try_emplace(PlaceOf(runs[i]), ranks.size());
  std::erase_if(runs, [&](const FoundRun& run) { return ranks[PlaceOf(run)] >= count; });
  return ranks.size();
}

// A push is as old as the first sign of it, so that a slow bot cannot make it look new.
void KeepNewestPushes(Runs& runs) {
  using Age = std::pair<double, int64_t>;
  std::map<std::pair<std::string, std::string>, Age> ages;
  for (const FoundRun& run : runs) {
    const Age age(run.moment, run.arrival);
    Age& first = ages.try_emplace({run.pr, run.push}, age).first->second;
    first = std::min(first, age);
  }
  std::map<std::string, Age> newest;
  for (const auto& [push, age] : ages) {
    Age& latest = newest.try_emplace(push.first, age).first->second;
    latest = std::max(latest, age);
  }
  std::erase_if(runs, [&](const FoundRun& run) {
    return ages[{run.pr, run.push}] != newest[run.pr];
  });
}

class Finder {
 public:
  Finder(Connection& db, const HistoryQuery& query) : db_(db), query_(query) {
    for (const Label& wanted : query.labels) {
      (label::IsOfConfiguration(wanted.key) ? of_configuration_ : of_run_).push_back(wanted);
    }
    for (const std::string& commit : query.commits) ranks_.try_emplace(commit, ranks_.size());
    const bool one_commit = !MatchColumn(label::kCommit, "commit_id").value_or("").empty();
    const bool one_pr = !MatchColumn(label::kPr, "pr").value_or("").empty();
    selective_ = one_commit || one_pr;
    branch_ = MatchColumn(label::kBranch, "branch");
    if (query.since) Require("time >= ?", FormatTime(*query.since));
    if (query.until) Require("time < ?", FormatTime(*query.until));
  }

  Found Find() {
    Found found;
    if (!query_.tests.empty()) {
      const std::vector<int64_t> tests = MatchingTests();
      if (tests.empty()) return found;
      found.tests = fmt::format(" AND test IN ({})", List(tests));
      conditions_ += fmt::format(
          " AND EXISTS (SELECT 1 FROM measurements m WHERE m.run = runs.id{})", found.tests);
    }
    if (query_.pull_requests == PullRequests::kNewestPush) FindNewestPushes();
    for (const auto& [key, tracks] : GroupsOfTracks()) {
      Runs runs = !ranks_.empty()   ? OfCommits(tracks)
                  : query_.last > 0 ? Latest(tracks)
                                    : All(tracks);
      std::ranges::move(runs, std::back_inserter(found.runs));
    }
    Sort(found.runs);
    found.repetition = RepetitionCondition(found.runs);
    return found;
  }

 private:
  void Require(const std::string& condition, std::string value) {
    conditions_ += " AND " + condition;
    values_.push_back(std::move(value));
  }

  // Leaves a label to the database if it has one plain value, which it returns.
  std::optional<std::string> MatchColumn(std::string_view key, const std::string& column) {
    const auto has_key = [&](const Label& wanted) { return wanted.key == key; };
    if (std::ranges::count_if(of_run_, has_key) != 1) return std::nullopt;
    const auto wanted = std::ranges::find_if(of_run_, has_key);
    if (wanted->value.find_first_of("*?\\") != std::string::npos) return std::nullopt;
    if (wanted->value.empty()) {
      conditions_ += fmt::format(" AND {} IS NULL", column);
    } else {
      Require(column + " = ?", wanted->value);
    }
    std::string value = wanted->value;
    of_run_.erase(wanted);
    return value;
  }

  std::vector<int64_t> MatchingTests() {
    std::vector<int64_t> ids;
    db_.Run("SELECT id, name, origin FROM tests", {}, [&](const Row& row) {
      if (AnyGlobMatches(query_.tests, row.Bytes(1)) ||
          (!row.Bytes(2).empty() && AnyGlobMatches(query_.tests, row.Bytes(2)))) {
        ids.push_back(row.Integer(0));
      }
    });
    return ids;
  }

  // Of the whole pull request, whichever machines or tests are asked for.
  void FindNewestPushes() {
    HistoryQuery all{.pull_requests = PullRequests::kOnly};
    std::ranges::copy_if(query_.labels, std::back_inserter(all.labels),
                         [](const Label& wanted) { return label::IsOfCode(wanted.key); });
    Runs runs = Finder(db_, all).Find().runs;
    KeepNewestPushes(runs);
    newest_pushes_.emplace();
    for (const FoundRun& run : runs) newest_pushes_->insert(run.id);
  }

  bool WantsTrack(bool has_commit, bool has_pr, std::string_view branch) const {
    using Commit = HistoryQuery::Commit;
    if (branch_ && !has_pr && branch != *branch_) return false;
    return query_.commit != (has_commit ? Commit::kWithout : Commit::kWith) &&
           (query_.pull_requests == PullRequests::kAlso ||
            has_pr == (query_.pull_requests != PullRequests::kNone));
  }

  // The tracks whose commits `last` counts together.
  std::map<std::string, std::vector<int64_t>> GroupsOfTracks() {
    std::map<std::string, std::vector<int64_t>> groups;
    db_.Run("SELECT id, suite, has_commit, has_pr, configuration, branch FROM tracks", {},
            [&](const Row& row) {
              if (!WantsTrack(row.Integer(2) != 0, row.Integer(3) != 0, row.Bytes(5))) return;
              const Labels configuration = Labels::FromBytes(row.Bytes(4));
              if (!LabelsMatch(of_configuration_, configuration)) return;
              const Labels machine =
                  query_.machines_together ? Labels() : MachineRule().Of(configuration);
              const std::string key =
                  fmt::format("{}{}\n{}", row.Integer(2), row.Bytes(1), machine.bytes());
              groups[query_.last > 0 ? key : ""].push_back(row.Integer(0));
              suites_[row.Integer(0)] = row.Bytes(1);
            });
    return groups;
  }

  bool HasWantedName(const FoundRun& run) const {
    std::string_view name = run.name;
    return query_.run.empty() || (Consume(name, query_.run) && (name.empty() || name[0] == '.'));
  }

  std::string RepetitionCondition(const Runs& runs) const {
    std::vector<int64_t> partly_wanted;
    for (const FoundRun& run : runs) {
      if (!HasWantedName(run)) partly_wanted.push_back(run.id);
    }
    if (partly_wanted.empty()) return "";
    return fmt::format(" AND (repetition = {} OR run NOT IN ({}))",
                       RunId::Of(query_.run).repetition, List(partly_wanted));
  }

  bool Wants(const FoundRun& run) const {
    if (!HasWantedName(run) && run.name != RunId::Of(query_.run).base) return false;
    return (!newest_pushes_ || newest_pushes_->contains(run.id)) &&
           (of_run_.empty() || LabelsMatch(of_run_, Labels::FromBytes(run.encoded_labels)));
  }

  // Adds the wanted runs among the rows that `rest` of the statement gives, and counts those rows.
  size_t Select(const std::vector<int64_t>& tracks, const std::string& rest, Runs& runs,
                std::span<const std::string> commits = {}) {
    std::vector<Value> values(values_.begin(), values_.end());
    values.insert(values.end(), commits.begin(), commits.end());
    // Without statistics a planner would sooner walk a whole track than look up a few commits.
    const char* track = selective_ || !commits.empty() ? "track + 0" : "track";
    size_t rows = 0;
    db_.Run(fmt::format("SELECT id, track, name, time, commit_id, commit_depth, moment, arrival, "
                        "pr, push, encoded_labels, markers FROM runs WHERE {} IN ({}){}{}",
                        track, List(tracks), conditions_, rest),
            values, [&](const Row& row) {
              ++rows;
              FoundRun run{.id = row.Integer(0),
                           .track = row.Integer(1),
                           .suite = suites_[row.Integer(1)],
                           .name = row.Text(2),
                           .time = row.Text(3),
                           .commit = row.Text(4),
                           .depth = row.IsNull(5) ? std::nullopt : std::optional(row.Integer(5)),
                           .moment = row.Real(6),
                           .arrival = row.Integer(7),
                           .pr = row.Text(8),
                           .push = row.Text(9),
                           .encoded_labels = row.Text(10),
                           .markers = row.Text(11)};
              if (Wants(run)) runs.push_back(std::move(run));
            });
    return rows;
  }

  Runs All(const std::vector<int64_t>& tracks) {
    Runs runs;
    Select(tracks, "", runs);
    return runs;
  }

  Runs OfCommits(const std::vector<int64_t>& tracks) {
    Runs runs;
    std::vector<std::string> commits(ranks_.size());
    for (const auto& [commit, rank] : ranks_) commits[rank] = commit;
    for (std::span<const std::string> left = commits; !left.empty();) {
      const auto some = left.first(std::min(left.size(), kCommitsPerStatement));
      left = left.subspan(some.size());
      Select(tracks, fmt::format(" AND commit_id IN ({})", Placeholders(some.size())), runs, some);
      if (query_.last > 0 && HasEnough(runs)) break;
    }
    return runs;
  }

  // Which order holds depends on the rows, so this takes the latest by both, ever more of them.
  Runs Latest(const std::vector<int64_t>& tracks) {
    for (size_t limit = 2 * std::min<size_t>(query_.last, 1 << 30) + 2;; limit *= 4) {
      Runs by_moment;
      const std::string most = fmt::format(" DESC LIMIT {}", limit);
      if (Select(tracks, " ORDER BY moment DESC, arrival" + most, by_moment) < limit) {
        HasEnough(by_moment);
        return by_moment;
      }
      const bool deep = HaveDepths(by_moment);
      if (!HasEnough(by_moment)) continue;
      if (!deep) return by_moment;
      Runs by_depth;
      const size_t rows =
          Select(tracks, " AND commit_depth IS NOT NULL ORDER BY commit_depth" + most, by_depth);
      if (HasEnough(by_depth) || rows < limit) return by_depth;
    }
  }

  // Keeps the latest. One commit more than those shows that the oldest of them is whole.
  bool HasEnough(Runs& runs) const {
    Sort(runs);
    return KeepLatest(query_.last, runs) > static_cast<size_t>(query_.last);
  }

  static bool HaveDepths(const Runs& runs) {
    return std::ranges::all_of(runs, [](auto& run) { return run.commit.empty() || run.depth; });
  }

  // Runs without a commit come first, since they have no place among the others.
  void Sort(Runs& runs) const {
    const bool deep = HaveDepths(runs);
    const auto order = [&](const FoundRun& run) {
      int64_t ancestry = deep ? run.depth.value_or(0) : 0;
      if (!ranks_.empty()) ancestry = -static_cast<int64_t>(ranks_.at(run.commit));
      return std::tuple(!run.commit.empty(), ancestry, run.moment, run.arrival, run.id);
    };
    std::ranges::sort(runs, {}, order);
  }

  Connection& db_;
  const HistoryQuery& query_;
  std::vector<Label> of_configuration_;
  std::vector<Label> of_run_;
  std::unordered_map<std::string, size_t> ranks_;  // of the query's commits
  std::string conditions_;
  std::vector<std::string> values_;
  bool selective_ = false;
  std::optional<std::string> branch_;
  std::unordered_map<int64_t, std::string> suites_;  // by track
  std::optional<std::unordered_set<int64_t>> newest_pushes_;
};

}  // namespace

Found Find(Connection& db, const HistoryQuery& query) { return Finder(db, query).Find(); }

void ForEachPiece(RunSpan runs, const std::function<void(RunSpan, const std::string& ids)>& visit) {
  while (!runs.empty()) {
    std::vector<int64_t> ids;
    for (const FoundRun& run : runs.first(std::min(runs.size(), kRunsPerStatement))) {
      if (!ids.empty() && run.id < ids.back()) break;
      ids.push_back(run.id);
    }
    visit(runs.first(ids.size()), List(ids));
    runs = runs.subspan(ids.size());
  }
}

}  // namespace perfstream::sql
