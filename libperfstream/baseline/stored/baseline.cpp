#include "baseline/stored/baseline.h"

#include <algorithm>
#include <span>

#include "base/clock.h"
#include "base/summary.h"
#include "history/window.h"
#include "model/parts.h"
#include "model/units.h"

namespace perfstream {
namespace {

// A configuration that has lain idle for longer no longer says which tests there are.
constexpr size_t kIdleCommits = 20;

// The runs of one series at one place, in one configuration.
struct Sample {
  uint32_t place;
  uint32_t track;
  uint32_t quantity;
  bool accepted;
  std::vector<double> runs;
};
using Timeline = std::vector<Sample>;  // oldest first

// Works on one candidate's past.
class Chooser {
 public:
  Chooser(const Candidate& candidate, const Policy& policy, Past past)
      : candidate_(candidate),
        policy_(policy),
        past_(std::move(past)),
        tracks_(past_.tracks.size()) {
    for (const auto& [configuration, tests] : candidate.metrics) {
      for (const auto& [test, metrics] : tests) candidate_tests_.insert(test);
    }
    std::vector<Timeline*> timeline_of;
    for (uint32_t quantity = 0; quantity < past_.quantities.size(); ++quantity) {
      const auto& [test, metric, unit] = past_.quantities[quantity];
      names_.push_back(policy.CurrentName(test));
      timeline_of.push_back(&timelines_[{names_.back(), metric}]);
    }
    for (uint32_t track = 0; track < tracks_.size(); ++track) {
      tracks_[track].configuration = Labels::FromBytes(std::get<1>(past_.tracks[track]));
    }
    for (uint32_t place = 0; place < past_.places.size(); ++place) {
      for (const Past::Reading& reading : past_.places[place].readings) {
        Add(place, reading, *timeline_of[reading.quantity]);
      }
    }
  }

  void Choose(Store& store, const ResultVisitor& visit) {
    for (const auto& [bytes, tests] : candidate_.metrics) {
      const Labels configuration = Labels::FromBytes(bytes);
      for (const auto& [test, metrics] : tests) {
        for (const std::string& metric : metrics) ChooseFor({test, metric}, configuration);
      }
    }
    for (const auto& [suite, configuration] : candidate_.tracks) {
      Expect(NearestTrack(suite, Labels::FromBytes(configuration)));
    }
    for (const auto& [key, result] : earlier_) visit(result);
    ReadBaselines(store, visit);
  }

 private:
  using SeriesName = std::pair<std::string, std::string>;  // test and metric
  struct Track {
    Labels configuration;
    std::optional<uint32_t> latest;  // place
    std::set<uint32_t> runs;         // there
    bool has_candidates_tests = false;
  };

  void Add(uint32_t place, const Past::Reading& reading, Timeline& timeline) {
    Track& track = tracks_[reading.track];
    if (track.latest != place) track.runs.clear();
    track.latest = place;
    track.runs.insert(reading.run);
    track.has_candidates_tests =
        track.has_candidates_tests || candidate_tests_.contains(names_[reading.quantity]);
    for (auto same = timeline.rbegin(); same != timeline.rend() && same->place == place; ++same) {
      if (same->track != reading.track || same->quantity != reading.quantity) continue;
      same->accepted = same->accepted || reading.accepted;
      return same->runs.push_back(reading.value);
    }
    timeline.push_back({place, reading.track, reading.quantity, reading.accepted, {reading.value}});
  }

  const Labels& ConfigurationOf(const Sample& sample) const {
    return tracks_[sample.track].configuration;
  }
  const std::string& SuiteOf(uint32_t track) const { return std::get<0>(past_.tracks[track]); }

  // The nearest in configuration among those allowed, and of those the newest.
  template <typename Allowed>
  const Sample* Nearest(std::span<const Sample> samples, const Labels& wanted,
                        Allowed allowed) const {
    const Sample* best = nullptr;
    size_t least = SIZE_MAX;
    for (auto sample = samples.rbegin(); sample != samples.rend() && least > 0; ++sample) {
      if ((best && sample->track == best->track) || !allowed(*sample)) continue;
      const size_t distance = DifferingKeys(ConfigurationOf(*sample), wanted).size();
      if (distance < least) std::tie(best, least) = std::tuple(&*sample, distance);
    }
    return best;
  }

  // Back from the baseline, in its configuration and then in those that it replaced. One that was
  // measured beside it is another series.
  std::vector<const Sample*> Lineage(const Timeline& timeline, const Sample& baseline) const {
    std::map<std::string_view, uint32_t> last_places;
    for (const Sample& sample : timeline)
      last_places[ConfigurationOf(sample).bytes()] = sample.place;
    std::vector<const Sample*> lineage;
    for (const Sample* next = &baseline; next;) {
      lineage.push_back(next);
      const uint32_t place = next->place;
      const Labels& configuration = ConfigurationOf(*next);
      const std::span<const Sample> before(
          timeline.begin(), std::ranges::lower_bound(timeline, place, {}, &Sample::place));
      next = Nearest(before, configuration, [&](const Sample& sample) {
        const Labels& other = ConfigurationOf(sample);
        return other == configuration || last_places[other.bytes()] < place;
      });
    }
    return lineage;
  }

  void ChooseFor(const SeriesName& series, const Labels& configuration) {
    const auto timeline = timelines_.find(series);
    if (timeline == timelines_.end()) return;
    const Sample* baseline = Nearest(timeline->second, configuration, [](auto&) { return true; });
    if (!baseline || !Keep(*baseline)) return;

    std::vector<uint32_t> places;
    std::vector<EarlierValue> values;
    const Sample* newer = nullptr;
    for (const Sample* sample : Lineage(timeline->second, *baseline)) {
      const auto factor = ConversionFactor(std::get<2>(past_.quantities[sample->quantity]),
                                           std::get<2>(past_.quantities[baseline->quantity]));
      if (!factor) break;
      if (newer) values.back().reconfigured = ConfigurationOf(*newer) != ConfigurationOf(*sample);
      places.push_back(sample->place);
      values.push_back({Median(sample->runs) * *factor, sample->accepted});
      newer = sample;
    }
    std::ranges::reverse(places);
    std::ranges::reverse(values);
    const Limits limits = policy_.LimitsFor(series.first, series.second, configuration);
    const HistoryWindow window = ChooseWindow(values, limits.fail / 100);
    for (size_t i = window.reference_begin; i < window.reference_end; ++i) {
      AddEarlier(*baseline, Role::kReference, places[i], values[i].value);
    }
    for (size_t i = window.history_begin; i + 1 < values.size(); ++i) {
      AddEarlier(*baseline, Role::kHistory, places[i], values[i].value);
    }
  }

  // Under the baseline's name and configuration, by which the gate finds it.
  void AddEarlier(const Sample& baseline, Role role, uint32_t place, double value) {
    const auto& [test, metric, unit] = past_.quantities[baseline.quantity];
    Labels& labels = labels_[{baseline.track, place}];
    if (labels.empty()) {
      const Past::Place& then = past_.places[place];
      const bool dated = then.labels.Get(label::kCommit).empty();
      labels = ConfigurationOf(baseline).With(dated ? label::kTime : label::kCommit, then.name);
    }
    Result& result = earlier_[{place, role, baseline.track, names_[baseline.quantity]}];
    if (result.test.empty()) result = {.test = test, .labels = labels, .role = role};
    result.metrics.push_back(MakeMetric(metric, unit, {value}));
  }

  bool Keep(const Sample& sample) {
    const auto& [test, metric, unit] = past_.quantities[sample.quantity];
    const std::string& place = past_.places[sample.place].name;
    kept_places_.insert(place);
    return kept_.emplace(place, ConfigurationOf(sample).bytes(), test, metric).second;
  }

  uint32_t NearestTrack(const std::string& suite, const Labels& configuration) const {
    const auto remoteness = [&](uint32_t track) {
      const Track& own = tracks_[track];
      return std::tuple(!own.latest, SuiteOf(track) != suite,
                        DifferingKeys(own.configuration, configuration).size(),
                        past_.places.size() - own.latest.value_or(0));
    };
    uint32_t best = 0;
    for (uint32_t track = 1; track < tracks_.size(); ++track) {
      if (remoteness(track) < remoteness(best)) best = track;
    }
    return best;
  }

  // Whether a track was part of the same job as `own`: its tests only have labels of their own.
  bool GoesWith(const Track& track, const Track& own) const {
    return &track == &own ||
           (!track.has_candidates_tests && track.latest == own.latest &&
            std::ranges::any_of(track.runs, [&](uint32_t run) { return own.runs.contains(run); }));
  }

  // Adds what the track last measured and the candidate lacks, for the gate to find missing.
  void Expect(uint32_t track) {
    const Track& own = tracks_[track];
    if (!own.latest || !expected_.insert(track).second) return;
    uint32_t newest = *own.latest;
    for (uint32_t other = 0; other < tracks_.size(); ++other) {
      if (SuiteOf(other) != SuiteOf(track)) continue;
      newest = std::max(newest, tracks_[other].latest.value_or(0));
    }
    const bool idle = newest > *own.latest + kIdleCommits;
    for (const auto& [series, timeline] : timelines_) {
      const auto last = std::find_if(timeline.rbegin(), timeline.rend(), [&](const Sample& sample) {
        return GoesWith(tracks_[sample.track], own);
      });
      if (last == timeline.rend() || (idle && timeline.back().place < newest)) continue;
      const std::string& test = std::get<0>(past_.quantities[last->quantity]);
      const bool only_broken = past_.places[*own.latest].broken_tests.contains(test) &&
                               !candidate_tests_.contains(series.first);
      if (last->place == own.latest || only_broken) Keep(*last);
    }
  }

  // In full, with their samples and verdicts.
  void ReadBaselines(Store& store, const ResultVisitor& visit) const {
    if (kept_places_.empty()) return;
    HistoryQuery query = past_.source;
    if (query.commit == HistoryQuery::Commit::kWith) {
      query.commits.assign(kept_places_.begin(), kept_places_.end());
    } else {
      for (const std::string& place : kept_places_) {
        const double time = ParseTime(place).value_or(0);
        query.since = std::min(query.since.value_or(time), time);
      }
    }
    std::map<std::string, Labels, std::less<>> code;
    store.Read(query, [&](const Result& stored) {
      if (stored.status != Status::kSuccess || !stored.IsTest() || candidate_.Holds(stored)) return;
      const Labels configuration = stored.labels.Configuration();
      const std::string place(PlaceOf(stored.labels));
      Result result = stored;
      std::erase_if(result.metrics, [&](const Metric& metric) {
        return !kept_.contains(
            {place, std::string(configuration.bytes()), stored.test, metric.name});
      });
      if (result.metrics.empty()) return;
      // Runs of one commit are one baseline, whichever branch they were measured on.
      const Labels& first =
          code.try_emplace(place + std::string(configuration.bytes()), stored.labels.WithoutRun())
              .first->second;
      if (first != stored.labels.WithoutRun())
        result.labels = first.With(stored.labels.OfRun().all());
      result.role = Role::kBaseline;
      result.envelope.attachments.clear();
      visit(result);
    });
  }

  const Candidate& candidate_;
  const Policy& policy_;
  Past past_;
  std::vector<Track> tracks_;
  std::vector<std::string> names_;  // of each quantity's test, today
  std::set<std::string_view> candidate_tests_;
  std::map<SeriesName, Timeline> timelines_;
  std::set<uint32_t> expected_;

  // What has been chosen.
  std::set<std::tuple<std::string, std::string, std::string, std::string>> kept_;
  std::set<std::string> kept_places_;
  std::map<std::tuple<uint32_t, Role, uint32_t, std::string>, Result> earlier_;
  std::map<std::pair<uint32_t, uint32_t>, Labels> labels_;
};

}  // namespace

void BaselineChooser::AddCandidate(const Result& result) {
  if (!result.IsTest() || result.status == Status::kMissing) return;
  std::string key(policy_.machine.Of(result.labels).bytes());
  key.append(1, '\0').append(result.labels.Filtered(label::IsOfCode).bytes());
  Candidate& candidate = candidates_[key];
  ForEachPart(result, [&](const Result& part) { candidate.Add(part); });
}

void BaselineChooser::Choose(Store& store, const ResultVisitor& visit) const {
  for (const auto& [key, candidate] : candidates_) {
    Past past = LoadPast(store, candidate, policy_, against_);
    if (!past.places.empty()) Chooser(candidate, policy_, std::move(past)).Choose(store, visit);
  }
}

}  // namespace perfstream
