// The trace is read once. Each pattern of each metric keeps only the time, process and keys of the
// events that match it, and the samples are computed afterwards. Pairing events as they arrive
// would need less memory, but a window may end at the last event of a kind, and a chain may look
// backwards, so neither is known before the end.

#include "trace/measure.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "base/clock.h"
#include "base/hash.h"
#include "base/summary.h"
#include "base/text.h"
#include "model/units.h"
#include "trace/links.h"

namespace perfstream {
namespace {

using Form = MetricRule::Form;

struct NoSamples : std::runtime_error {
  explicit NoSamples(const std::string& cause, std::string silent = {})
      : std::runtime_error(cause), process(std::move(silent)) {}
  std::string process;
};

struct Window {
  double from;  // nanoseconds after `zero`, where a double is still exact
  double to;
  int64_t zero;

  bool Holds(int64_t time) const {
    const double offset = Between(zero, time);
    return offset >= from && offset <= to;
  }
  static double Between(int64_t start, int64_t end) {
    return static_cast<double>(static_cast<long double>(end) - start);
  }
};

// The events of the trace that one metric needs.
struct MetricMatches {
  const MetricRule* rule;
  std::vector<Matches*> steps;
  const Matches* window_from = nullptr;
  const Matches* window_to = nullptr;
};

class Analysis {
 public:
  Analysis(const TraceRules& rules, const TraceNotes& notes, Doubts& doubts)
      : notes_(notes), doubts_(doubts) {
    for (const MetricRule& rule : rules.metrics) metrics_.push_back(Prepare(rule));
  }

  void Read(const std::string& directory) {
    uint64_t position = 0;
    facts_ = ReadTrace(directory, {[&](std::string_view name) { Declare(name); },
                                   [&](const TraceEvent& event) {
                                     EventKind& kind = kinds_[event.kind];
                                     ++kind.count;
                                     if (!unseen_pids_.empty()) unseen_pids_.erase(event.Pid());
                                     for (Matches* matches : kind.listeners) {
                                       matches->Consider(event, position);
                                     }
                                     ++position;
                                   }});
  }

  const TraceFacts& facts() const { return facts_; }
  const std::vector<MetricMatches>& metrics() const { return metrics_; }

  std::map<std::string, double> Counts() const {
    std::map<std::string, double> counts;
    for (const EventKind& kind : kinds_) {
      if (kind.count > 0) counts[kind.name] += kind.count;
    }
    return counts;
  }

  // Throws NoSamples if there are none.
  std::vector<double> Samples(const MetricMatches& metric) const {
    const Window window = WindowOf(metric);
    const Form form = metric.rule->form;
    if (form == Form::kCount || form == Form::kRate) return {CountOrRate(metric, window)};

    for (const Matches* step : metric.steps) RequireEvents(*step, form != Form::kValue);
    std::vector<double> samples = form == Form::kChain      ? Chains(metric, window)
                                  : form == Form::kInterval ? Intervals(metric, window)
                                                            : Values(metric, window);
    if (form == Form::kValue && metric.steps[0]->values.empty()) {
      throw NoSamples("the field " + Quote(metric.rule->value_field) + " holds no number");
    }
    if (samples.empty()) {
      throw NoSamples(
          "too few events " + Quote(metric.steps[0]->pattern.ToString()) + " are within the window",
          metric.steps[0]->pattern.process);
    }
    if (form == Form::kValue) return samples;
    const double factor = ConversionFactor("ns", metric.rule->metric.unit).value_or(1);
    for (double& sample : samples) {
      if (sample < 0) throw NoSamples("it ends before it starts; are its times of one clock?");
      sample *= factor;
    }
    return samples;
  }

 private:
  struct EventKind {
    std::string name;
    std::vector<Matches*> listeners;
    uint64_t count = 0;
  };

  MetricMatches Prepare(const MetricRule& rule) {
    MetricMatches metric{&rule};
    for (const ChainStep& step : rule.steps) {
      Matches& matches = matches_.emplace_back(step.pattern, notes_);
      matches.keys = KeyColumn(step.fields);
      matches.value_field = rule.value_field;
      if (rule.form == Form::kCount)
        unseen_pids_.insert(matches.pids().begin(), matches.pids().end());
      if (!metric.steps.empty()) metric.steps.back()->keys_onwards = KeyColumn(step.earlier_fields);
      metric.steps.push_back(&matches);
    }
    if (rule.window.from) metric.window_from = &matches_.emplace_back(*rule.window.from, notes_);
    if (rule.window.to) metric.window_to = &matches_.emplace_back(*rule.window.to, notes_);
    return metric;
  }

  void Declare(std::string_view name) {
    EventKind& kind = kinds_.emplace_back(EventKind{std::string(name)});
    for (Matches& matches : matches_) {
      if (!matches.pattern.MatchesName(name)) continue;
      matches.declared = true;
      kind.listeners.push_back(&matches);
    }
  }

  NoSamples MissingEventError(const Matches& matches) const {
    std::string cause = "the trace has no event " + Quote(matches.pattern.ToString());
    if (matches.without_pid) cause += "; its events do not say their process: add the context vpid";
    if (!matches.mistyped_field.empty()) {
      cause += "; the field " + Quote(matches.mistyped_field) + " holds a number, so give it one";
    }
    if (!matches.declared) {
      std::vector<std::string> names;
      for (const EventKind& kind : kinds_) {
        names.insert(names.end(), {kind.name, kind.name.substr(kind.name.rfind(':') + 1)});
      }
      cause += Suggestion(matches.pattern.event, names);
    }
    return NoSamples(cause, matches.pattern.process);
  }

  void RequireEvents(const Matches& matches, bool timed) const {
    if (matches.all.empty()) throw MissingEventError(matches);
    if (timed && matches.untimed) throw NoSamples("the trace has no clock");
  }

  Window WindowOf(const MetricMatches& metric) const {
    const WindowRule& rule = metric.rule->window;
    std::optional<int64_t> from = notes_.from;
    std::optional<int64_t> to = notes_.to;
    if (metric.window_from != nullptr) {
      RequireEvents(*metric.window_from, true);
      from = metric.window_from->all.front().time;
    }
    if (metric.window_to != nullptr) {
      RequireEvents(*metric.window_to, true);
      to = metric.window_to->all.back().time;
    }
    // A time taken from a field may lie outside the trace, so only a rate ends where it does.
    const bool bounded = metric.rule->form == Form::kRate;
    const int64_t zero = from.value_or(facts_.first_time.value_or(0));
    const double end = Window::Between(zero, to.value_or(facts_.last_time.value_or(0)));
    return {from || bounded || rule.from_offset != 0 ? rule.from_offset * 1e9 : -INFINITY,
            to || bounded || rule.to_offset != 0 ? end + rule.to_offset * 1e9 : INFINITY, zero};
  }

  // No events at all is a count of 0 only if the trace could have held some.
  double CountOrRate(const MetricMatches& metric, const Window& window) const {
    const Matches& matches = *metric.steps[0];
    const bool rate = metric.rule->form == Form::kRate;
    const bool mistyped = matches.all.empty() && !matches.mistyped_field.empty();
    if (!matches.declared || matches.without_pid || mistyped) throw MissingEventError(matches);
    if (rate && matches.untimed) throw NoSamples("the trace has no clock");
    const auto unseen = [&](int64_t pid) { return unseen_pids_.contains(pid); };
    if (facts_.events == 0 ||
        (!matches.pids().empty() && std::ranges::all_of(matches.pids(), unseen))) {
      doubts_.Warn(fmt::format(
          "{} is 0, but the trace has no event at all{}, so it may not have been traced",
          Quote(metric.rule->metric.name),
          matches.pids().empty() ? "" : " of the process " + Quote(matches.pattern.process)));
    }
    if (rate ? window.to <= window.from : window.to < window.from) {
      throw NoSamples("the window is empty");
    }
    const double count =
        std::count_if(matches.all.begin(), matches.all.end(),
                      [&](const Matches::Match& match) { return window.Holds(match.time); });
    return rate ? count * 1e9 / (window.to - window.from) : count;
  }

  // The slowest pairs are the likeliest to lack an end, so their absence can hide a regression.
  // Some chains break off in any trace, as when a buffer is replaced before it is drawn.
  void ReportBrokenChains(const MetricRule& rule, size_t started, size_t ended) const {
    doubts_.Add({.text = fmt::format("{} leaves out {} of {} that began at {} and never reached {}",
                                     Quote(rule.metric.name), started - ended, started,
                                     Quote(rule.steps.front().pattern.ToString()),
                                     Quote(rule.steps.back().pattern.ToString())),
                 .is_warning = 2 * ended < started});
  }

  std::vector<double> Chains(const MetricMatches& metric, const Window& window) const {
    struct Path {
      int64_t start;
      size_t first_match;
      size_t match;
    };
    std::vector<Path> paths;
    for (size_t i = 0; i < metric.steps[0]->all.size(); ++i) {
      const int64_t start = metric.steps[0]->all[i].time;
      if (window.Holds(start)) paths.push_back({start, i, i});
    }
    const size_t started = paths.size();
    const size_t last_start = paths.empty() ? 0 : paths.back().first_match;
    for (size_t step = 1; step < metric.steps.size() && !paths.empty(); ++step) {
      const Matches& earlier = *metric.steps[step - 1];
      const Matches& later = *metric.steps[step];
      const Links links =
          Link(earlier, later, metric.rule->steps[step].pick, metric.rule->per_process);
      for (Path& path : paths) path.match = links.targets[path.match];
      std::erase_if(paths, [](const Path& path) { return path.match == kNoMatch; });
      if (links.out_of_step || paths.empty()) {
        throw NoSamples(
            fmt::format("the events {} ({}) and {} ({}) {}", Quote(earlier.pattern.ToString()),
                        earlier.all.size(), Quote(later.pattern.ToString()), later.all.size(),
                        links.out_of_step ? "cannot be paired in order: some have no partner"
                                          : "are never linked"),
            later.pattern.process);
      }
    }
    const bool trace_merely_ended =
        paths.size() + 1 == started && paths.back().first_match != last_start;
    if (paths.size() < started && !trace_merely_ended)
      ReportBrokenChains(*metric.rule, started, paths.size());
    std::vector<double> samples;
    samples.reserve(paths.size());
    for (const Path& path : paths) {
      samples.push_back(Window::Between(path.start, metric.steps.back()->all[path.match].time));
    }
    return samples;
  }

  static std::vector<double> Intervals(const MetricMatches& metric, const Window& window) {
    const Matches& matches = *metric.steps[0];
    std::unordered_map<uint64_t, int64_t> latest;
    std::vector<double> samples;
    for (size_t i = 0; i < matches.all.size(); ++i) {
      const Matches::Match& match = matches.all[i];
      if (!window.Holds(match.time)) continue;
      for (const uint64_t key : matches.keys.Of(i)) {
        const auto [before, first] =
            latest.try_emplace(MixKey(key, metric.rule->per_process ? match.pid : 0), match.time);
        if (!first) samples.push_back(Window::Between(before->second, match.time));
        before->second = match.time;
      }
    }
    return samples;
  }

  static std::vector<double> Values(const MetricMatches& metric, const Window& window) {
    std::vector<double> samples;
    for (const auto& [time, value] : metric.steps[0]->values) {
      if (window.Holds(time)) samples.push_back(value);
    }
    return samples;
  }

  const TraceNotes& notes_;
  Doubts& doubts_;
  std::set<int64_t> unseen_pids_;  // of the processes whose events are counted
  std::deque<Matches> matches_;
  std::vector<MetricMatches> metrics_;
  std::vector<EventKind> kinds_;
  TraceFacts facts_;
};

void AddWithPercentiles(const MetricRule& rule, std::vector<double> samples, double tick,
                        Result& result) {
  Metric metric = rule.metric;
  if (tick > 1 && (rule.form == Form::kChain || rule.form == Form::kInterval)) {
    metric.resolution = tick * ConversionFactor("ns", metric.unit).value_or(1);
  }
  const size_t index = result.metrics.size();
  result.metrics.push_back(metric);
  for (const double rank : rule.percentiles) {
    Metric& percentile = result.metrics.emplace_back(metric);
    percentile.name = rule.PercentileName(rank);
    percentile.samples = {Percentile(samples, rank)};
    percentile.gated = false;
  }
  result.metrics[index].samples = std::move(samples);
}

}  // namespace

TraceMeasurement MeasureTrace(const std::string& directory, const TraceRules& rules,
                              const TraceNotes& notes, Doubts& doubts) {
  Analysis analysis(rules, notes, doubts);
  analysis.Read(directory);
  const TraceFacts& facts = analysis.facts();

  TraceMeasurement measured;
  Result& result = measured.result;
  result.test = result.suite = rules.name;
  result.run = Hex(StableHash(fmt::format("{} {} {} {} {}", facts.started.value_or(0),
                                          facts.first_time.value_or(0), facts.last_time.value_or(0),
                                          facts.events, rules.Canonical())));
  result.labels =
      Labels({{std::string(label::kTime), facts.started ? FormatTime(*facts.started) : ""},
              {std::string(kScenarioLabel), notes.scenario}});

  std::vector<std::string> failures;
  if (!facts.loss.empty()) {
    failures.push_back("the tracer lost " + facts.loss + ": trace less, or with larger buffers");
  }
  if (rules.metrics.empty()) {
    if (facts.events == 0) failures.emplace_back("the trace has no events");
    for (const auto& [name, count] : analysis.Counts()) {
      result.metrics.push_back({name, "events", Better::kNeither, {count}});
    }
  }
  for (const MetricMatches& metric : analysis.metrics()) {
    if (metric.rule->direction_is_guessed) {
      doubts.Note(fmt::format("taking {} as better for {}; settle it with 'better' in its rule",
                              Name(metric.rule->metric.better), Quote(metric.rule->metric.name)));
    }
    try {
      AddWithPercentiles(*metric.rule, analysis.Samples(metric), facts.tick, result);
    } catch (const NoSamples& cause) {
      failures.push_back(metric.rule->metric.name + " has no samples: " + cause.what());
      if (!cause.process.empty()) measured.silent_processes.push_back(cause.process);
    }
  }
  if (!failures.empty()) result.status = Status::kFail;
  result.reason = Join(failures, "\n");
  return measured;
}

}  // namespace perfstream
