#include "baseline/stored/past.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "baseline/stored/ancestry.h"
#include "model/order.h"
#include "store/run_id.h"

namespace perfstream {
namespace {

using Places = std::vector<Past::Place>;

constexpr size_t kCommits = 100;
constexpr size_t kNearAncestors = 400;
constexpr size_t kMostAncestors = 10'000;

Label Exactly(std::string_view key, std::string_view value) {
  return {std::string(key), GlobEscape(value)};
}

// Whether a stored median will do for every series.
bool GoesByMedians(const Policy& policy) {
  return policy.defaults.statistic.kind == Statistic::kMedian &&
         std::ranges::all_of(policy.rules, [](const Policy::Rule& rule) {
           return !rule.statistic || rule.statistic->kind == Statistic::kMedian;
         });
}

bool IsAncestral(const Labels& first, const Labels& second) {
  return IsOlder(first.WithoutRun(), second.WithoutRun());
}

class Loader {
 public:
  Loader(Store& store, const Candidate& candidate, const Policy& policy)
      : store_(store), candidate_(candidate), labels_(candidate.labels), policy_(policy) {
    for (const std::string& key : policy.machine.KeysFor(labels_)) {
      past_.source.labels.push_back(Exactly(key, labels_.Get(key)));
    }
    past_.source.labels.push_back(Exactly(label::kDirty, ""));
    past_.source.pull_requests = HistoryQuery::PullRequests::kNone;
    past_.source.commit = HistoryQuery::Commit::kWith;
  }

  Past Load(Against against) && {
    if (labels_.Get(label::kCommit).empty() && labels_.Get(label::kPr).empty()) {
      past_.places = WithoutCommits();
    }
    if (past_.places.empty()) past_.places = against == Against::kBase ? FromBase() : Latest();
    // For want of any other commit, other runs of the candidate's own will do.
    if (past_.places.empty()) past_.places = std::move(own_commit_);
    return std::move(past_);
  }

 private:
  Places WithoutCommits() {
    HistoryQuery series = past_.source;
    series.commit = HistoryQuery::Commit::kWithout;
    series.labels.push_back(Exactly(label::kBranch, labels_.Get(label::kBranch)));
    // One day's tests may each have a time of their own.
    Places places = Read(series, kCommits * std::max<size_t>(candidate_.times.size(), 1));
    std::erase_if(places, [&](const Past::Place& place) { return IsOlder(labels_, place.labels); });
    if (!places.empty()) past_.source = series;
    return places;
  }

  Places FromBase() {
    const std::optional<Ancestry> ancestry = Ancestry::Of(labels_);
    if (!ancestry) {
      const std::string base(labels_.Get(label::kPrBase));
      Places places = base.empty() ? Places() : Among({base}, past_.source);
      if (!places.empty()) return WithEarlier(std::move(places));
      places = Latest();
      if (!places.empty() && !told_) {
        told_ = true;
        Warn("no checkout here has the commit, so the baseline is the target branch's latest run");
      }
      return places;
    }
    const HistoryQuery query = ancestry->on_target() ? past_.source : OnTarget();
    Ancestry::Commits ancestors = ancestry->List(kNearAncestors);
    Places places = Among(ancestors.ids, query);
    if (places.size() < kCommits && ancestors.ids.size() == kNearAncestors) {
      ancestors = ancestry->List(kMostAncestors);
      places = Among(ancestors.ids, query);
    }
    if (places.empty()) ExplainAbsence(ancestors.cut);
    return ancestors.cut && !places.empty() ? WithEarlier(std::move(places)) : places;
  }

  void ExplainAbsence(bool shallow) {
    if (Latest().empty()) return;
    if (shallow) {
      throw Error(
          "the clone is too shallow to find a measured commit of the target branch. Deepen it with "
          "'git fetch --unshallow' (fetch-depth: 0 in GitHub Actions, GIT_DEPTH: 0 in GitLab), "
          "or give --against latest");
    }
    Warn(
        fmt::format("this machine has measured the target branch, but no ancestor of commit {}; "
                    "rebase, or give --against latest",
                    Quote(labels_.Get(label::kCommit))));
  }

  Places Latest() {
    Places places = Read(OnTarget(), kCommits + 1);
    // A slow bot must not be judged by the commits that overtook it.
    if (labels_.Get(label::kPr).empty() && labels_.Get(label::kBranch) == Target()) {
      std::erase_if(places, [&](auto& place) { return IsAncestral(labels_, place.labels); });
    }
    return places;
  }

  // Where git can say no more, the store's own order goes on.
  Places WithEarlier(Places known) {
    Places places = Read(OnTarget(), kCommits + 1);
    const Past::Place& oldest = known.front();
    const auto found = std::ranges::find(places, oldest.name, &Past::Place::name);
    const bool among = found != places.end();
    places.erase(found, places.end());
    std::erase_if(places, [&](const Past::Place& place) {
      return (!among && !IsOlder(place.labels, oldest.labels)) ||
             std::ranges::count(known, place.name, &Past::Place::name) > 0;
    });
    std::ranges::move(known, std::back_inserter(places));
    return places;
  }

  Places Among(std::vector<std::string> commits, HistoryQuery query) {
    query.commits = std::move(commits);
    return query.commits.empty() ? Places() : Read(query, kCommits + 1);
  }

  HistoryQuery OnTarget() {
    HistoryQuery query = past_.source;
    query.labels.push_back(Exactly(label::kBranch, Target()));
    return query;
  }

  // The likeliest that any machine has measured. Empty stands for results without a branch.
  const std::string& Target() {
    if (target_) return *target_;
    std::vector<std::string> names = LikelyTargets(labels_);
    names.emplace_back();
    if (labels_.Get(label::kPr).empty() && labels_.Get(label::kPrTarget).empty()) {
      names.emplace_back(labels_.Get(label::kBranch));
    }
    for (const std::string& name : names) {
      bool measured = false;
      store_.Read({.labels = {Exactly(label::kBranch, name)},
                   .pull_requests = HistoryQuery::PullRequests::kNone,
                   .commit = HistoryQuery::Commit::kWith,
                   .last = 2,
                   .machines_together = true,
                   .brief = true},
                  [&](const Result& result) { measured = measured || !candidate_.Holds(result); });
      if (measured) return target_.emplace(name);
    }
    return target_.emplace(names.front());
  }

  // Sets the candidate's own commit aside, or running a failed job again would pass it.
  Places Read(HistoryQuery query, size_t last) {
    query.last = static_cast<int64_t>(last);
    query.machines_together = true;
    query.brief = by_medians_;
    Places places;
    std::map<std::string, size_t, std::less<>> indices;
    Result run;  // what the latest results shared
    Past::Reading reading{};
    size_t index = 0;
    store_.Read(query, [&](const Result& result) {
      if (!result.IsTest()) return;
      const std::string_view base = RunId::Of(result.run).base;
      if (places.empty() || base != run.run || result.labels != run.labels ||
          result.suite != run.suite) {
        run = {.labels = result.labels, .run = std::string(base), .suite = result.suite};
        reading.run = past_.runs.Of(base);
        reading.track = past_.tracks.Of(
            std::tuple(result.suite, std::string(result.labels.Configuration().bytes())));
        const std::string name(PlaceOf(result.labels));
        index = indices.try_emplace(name, places.size()).first->second;
        if (index == places.size()) places.push_back({name, result.labels});
      }
      if (!candidate_.Holds(result)) Add(result, reading, places[index]);
    });
    std::erase_if(places, [](const Past::Place& place) { return place.readings.empty(); });
    const auto same = std::ranges::find(places, labels_.Get(label::kCommit), &Past::Place::name);
    if (same != places.end() && labels_.Get(label::kDirty).empty()) {
      own_commit_ = {std::move(*same)};
      places.erase(same);
    }
    return places;
  }

  void Add(const Result& result, Past::Reading reading, Past::Place& place) {
    if (result.MeasurementFailed()) place.broken_tests.insert(result.test);
    if (result.status != Status::kSuccess) return;
    for (const Metric& metric : result.metrics) {
      reading.value = ValueOf(metric, StatisticFor(result, metric));
      reading.quantity = past_.quantities.Of(std::tie(result.test, metric.name, metric.unit));
      reading.accepted = metric.verdict && metric.verdict->finding == Finding::kAccepted;
      if (std::isfinite(reading.value)) {
        place.readings.push_back(reading);
      } else {
        place.broken_tests.insert(result.test);
      }
    }
  }

  Statistic StatisticFor(const Result& result, const Metric& metric) const {
    if (by_medians_) return {};
    return policy_.LimitsFor(policy_.CurrentName(result.test), metric.name, result.labels)
        .statistic;
  }

  // Once is enough, however many machines there are.
  static inline bool told_ = false;

  Store& store_;
  const Candidate& candidate_;
  const Labels& labels_;
  const Policy& policy_;
  bool by_medians_ = GoesByMedians(policy_);
  Past past_;
  Places own_commit_;
  std::optional<std::string> target_;
};

}  // namespace

void Candidate::Add(const Result& single) {
  if (tracks.empty() || IsOlder(single.labels, labels)) labels = single.labels;
  const std::string configuration(single.labels.Configuration().bytes());
  std::set<std::string>& names = metrics[configuration][single.test];
  for (const Metric& metric : single.metrics) names.insert(metric.name);
  tracks.emplace(single.suite, configuration);
  runs.emplace(single.run, single.labels.WithoutRun().bytes());
  times.emplace(single.labels.Get(label::kTime));
}

bool Candidate::Holds(const Result& stored) const {
  return runs.contains({stored.run, std::string(stored.labels.WithoutRun().bytes())});
}

Past LoadPast(Store& store, const Candidate& candidate, const Policy& policy, Against against) {
  return Loader(store, candidate, policy).Load(against);
}

}  // namespace perfstream
