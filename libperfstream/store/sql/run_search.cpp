#include "store/sql/run_search.h"

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "base/clock.h"
#include "base/text.h"
#include "model/push.h"
#include "model/run_id.h"
#include "model/selection.h"

namespace perfstream::sql {
namespace {

using PullRequests = HistoryQuery::PullRequests;
using Runs = std::vector<RunRow>;

constexpr size_t kCommitsPerStatement = 200;
constexpr size_t kRunsPerStatement = 200;

// Keeps the runs of the `count` latest commits, and returns how many commits there were.
size_t KeepLatest(size_t count, Runs& runs) {
  std::unordered_map<std::string, size_t> ranks;
  for (size_t i = runs.size(); i-- > 0;) ranks.try_emplace(runs[i].commit_or_time, ranks.size());
  std::erase_if(runs, [&](const RunRow& run) { return ranks[run.commit_or_time] >= count; });
  return ranks.size();
}

// The rank of each commit or time among `runs`, oldest first. A commit stands at the earliest value
// that any of its runs gives for each clock, so measuring it again does not move it.
std::unordered_map<std::string, int64_t> RanksOf(RunSpan runs) {
  std::unordered_map<std::string, int64_t> ranks;
  std::vector<const std::string*> names;
  std::vector<Position> positions;
  for (const RunRow& run : runs) {
    const auto [entry, added] = ranks.try_emplace(run.commit_or_time, names.size());
    if (added) {
      names.push_back(&entry->first);
      positions.emplace_back();
    }
    for (size_t clock = 0; clock < Position::kClocks; ++clock) {
      std::optional<double>& earliest = positions[entry->second].clocks[clock];
      const std::optional<double>& own = run.position.clocks[clock];
      if (own && (!earliest || own < earliest)) earliest = own;
    }
  }
  int64_t rank = 0;
  for (const size_t index : OldestFirst(positions)) ranks[*names[index]] = rank++;
  return ranks;
}

// Numbers, by any key and then by repository.
using ByRepository = std::map<std::string, std::map<std::string, std::vector<int64_t>>>;

// The numbers of each key and repository, in order. Those without a repository join every other
// group of their key, so that results from before the label was given stay part of the history.
std::vector<std::vector<int64_t>> GroupsOf(ByRepository all) {
  std::vector<std::vector<int64_t>> groups;
  for (auto& [key, repositories] : all) {
    std::vector<int64_t> unlabelled;
    if (repositories.size() > 1 && repositories.contains("")) {
      unlabelled = std::move(repositories.extract("").mapped());
    }
    for (const auto& [repository, numbers] : repositories) {
      std::ranges::merge(numbers, unlabelled, std::back_inserter(groups.emplace_back()));
    }
  }
  return groups;
}

class RunSearch {
 public:
  RunSearch(Connection& db, const HistoryQuery& query) : db_(db), query_(query) {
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

  FoundRuns Find() {
    FoundRuns found;
    if (!query_.tests.empty()) {
      const std::vector<int64_t> tests = MatchingTests();
      if (tests.empty()) return found;
      found.tests = fmt::format(" AND test IN ({})", List(tests));
      conditions_ += fmt::format(
          " AND EXISTS (SELECT 1 FROM measurements m WHERE m.run = runs.id{})", found.tests);
    }
    if (query_.pull_requests == PullRequests::kNewestPush) FindNewestPushes();
    for (const std::vector<int64_t>& tracks : GroupsOfTracks()) {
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
    db_.Execute("SELECT id, name, origin FROM tests", {}, [&](const SqlRow& row) {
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
    Runs runs = RunSearch(db_, all).Find().runs;
    std::ranges::sort(runs, {}, &RunRow::id);
    std::vector<Labels> labels;
    labels.reserve(runs.size());
    ByRepository by_number;
    for (const RunRow& run : runs) {
      const Labels& own = labels.emplace_back(Labels::FromBytes(run.encoded_labels));
      by_number[std::string(own.Get(label::kPr))][query_.repository.Of(own)].push_back(
          std::ssize(labels) - 1);
    }
    newest_pushes_.emplace();
    for (const std::vector<int64_t>& request : GroupsOf(std::move(by_number))) {
      PushOrder order;
      for (const int64_t i : request) {
        // The shards of a suite differ in their first test.
        const int64_t test =
            db_.Integer("SELECT min(test) FROM measurements WHERE run = ?", {runs[i].id});
        order.Add(labels[i], std::to_string(test));
      }
      const std::string head = order.Newest().head;
      for (const int64_t i : request) {
        if (HeadOf(labels[i]) == head) newest_pushes_->insert(runs[i].id);
      }
    }
  }

  bool WantsTrack(bool has_commit, bool has_pr, std::string_view branch) const {
    using Commit = HistoryQuery::Commit;
    if (branch_ && !has_pr && branch != *branch_) return false;
    return query_.commit != (has_commit ? Commit::kWithout : Commit::kWith) &&
           (query_.pull_requests == PullRequests::kAlso ||
            has_pr == (query_.pull_requests != PullRequests::kNone));
  }

  // The tracks whose commits `last` counts together.
  std::vector<std::vector<int64_t>> GroupsOfTracks() {
    ByRepository tracks;
    const auto add = [&](const SqlRow& row) {
      if (!WantsTrack(row.Integer(2) != 0, row.Integer(3) != 0, row.Bytes(5))) return;
      const Labels configuration = Labels::FromBytes(row.Bytes(4));
      const std::string repository = query_.repository.Of(configuration);
      const bool wanted = repository.empty() || query_.repositories.empty() ||
                          std::ranges::count(query_.repositories, repository) > 0;
      if (!wanted || !LabelsMatch(of_configuration_, configuration)) return;
      const std::string key = fmt::format("{}{}\n{}", row.Integer(2), row.Bytes(1),
                                          query_.machine.Of(configuration).bytes());
      (query_.last > 0 ? tracks[key][repository] : tracks[""][""]).push_back(row.Integer(0));
      suites_[row.Integer(0)] = row.Bytes(1);
    };
    db_.Execute(
        "SELECT id, suite, has_commit, has_pr, configuration, branch FROM tracks ORDER BY id", {},
        add);
    return GroupsOf(std::move(tracks));
  }

  bool HasWantedName(const RunRow& run) const {
    std::string_view name = run.name;
    return query_.run.empty() || (Consume(name, query_.run) && (name.empty() || name[0] == '.'));
  }

  std::string RepetitionCondition(const Runs& runs) const {
    std::vector<int64_t> partly_wanted;
    for (const RunRow& run : runs) {
      if (!HasWantedName(run)) partly_wanted.push_back(run.id);
    }
    if (partly_wanted.empty()) return "";
    return fmt::format(" AND (repetition = {} OR run NOT IN ({}))",
                       RunId::Of(query_.run).repetition, List(partly_wanted));
  }

  bool Wants(const RunRow& run) const {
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
    db_.Execute(
        fmt::format("SELECT id, track, name, time, commit_id, commit_depth, moment, commit_time, "
                    "arrival, encoded_labels, markers FROM runs WHERE {} IN ({}){}{}",
                    track, List(tracks), conditions_, rest),
        values, [&](const SqlRow& row) {
          ++rows;
          RunRow run{.id = row.Integer(0),
                     .suite = suites_[row.Integer(1)],
                     .name = row.Text(2),
                     .commit = row.Text(4),
                     .commit_or_time = row.Text(row.IsNull(4) ? 3 : 4),
                     .arrival = row.Integer(8),
                     .encoded_labels = row.Text(9),
                     .markers = row.Text(10)};
          auto& [depth, committed, measured] = run.position.clocks;
          if (!row.IsNull(5)) depth = static_cast<double>(row.Integer(5));
          (row.IsNull(7) ? measured : committed) = row.Real(6);
          if (!measured) measured = ParseTime(row.Bytes(3));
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

  // Which clock decides depends on the rows. So SQL only narrows them down, to the latest by each
  // of its indexes, and takes more of them until they hold enough commits.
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
    return std::ranges::all_of(runs, [](const RunRow& run) {
      return run.commit.empty() || run.position.clocks[Position::kDepth];
    });
  }

  // Also drops repeats. Runs without a commit come first, since no clock puts them among the rest.
  void Sort(Runs& runs) const {
    std::ranges::sort(runs, {}, [](const RunRow& run) {
      return std::tuple(!run.commit.empty(), run.arrival, run.id);
    });
    const auto same = [](const RunRow& a, const RunRow& b) { return a.id == b.id; };
    runs.erase(std::unique(runs.begin(), runs.end(), same), runs.end());
    const auto split = std::ranges::find_if(runs, [](auto& run) { return !run.commit.empty(); });
    for (const auto part : {std::span(runs.begin(), split), std::span(split, runs.end())}) {
      const auto ranks = RanksOf(part);
      std::ranges::stable_sort(part, {}, [&](const RunRow& run) {
        return ranks_.empty() ? ranks.at(run.commit_or_time)
                              : -static_cast<int64_t>(ranks_.at(run.commit));
      });
    }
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

FoundRuns FindRuns(Connection& db, const HistoryQuery& query) {
  return RunSearch(db, query).Find();
}

void ForEachPiece(RunSpan runs, const std::function<void(RunSpan, const std::string& ids)>& visit) {
  while (!runs.empty()) {
    std::vector<int64_t> ids;
    for (const RunRow& run : runs.first(std::min(runs.size(), kRunsPerStatement))) {
      if (!ids.empty() && run.id < ids.back()) break;
      ids.push_back(run.id);
    }
    visit(runs.first(ids.size()), List(ids));
    runs = runs.subspan(ids.size());
  }
}

}  // namespace perfstream::sql
