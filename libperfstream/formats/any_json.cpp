#include "formats/any_json.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "formats/common.h"
#include "formats/plain_json.h"
#include "model/units.h"

namespace perfstream {
namespace {

// {BENCHMARK: {MEASURE: {"value": N}}}
bool IsBencher(const Json& value) {
  return value.IsObject() && std::ranges::any_of(value.Members(), [](const Json& benchmark) {
           return benchmark.IsObject() &&
                  std::ranges::any_of(benchmark.Members(),
                                      [](const Json& measure) { return measure.Has("value"); });
         });
}

// The units of Bencher's built-in measures.
std::string BencherUnit(std::string_view measure) {
  const std::string slug = ReplaceAll(Lower(measure), " ", "-");
  if (slug == "latency") return "ns";
  if (slug == "throughput") return "ops/s";
  if (slug == "build-time") return "s";
  return slug == "file-size" ? "B" : "";
}

void AddBencher(const Json& document, uint64_t run, MetricHints& hints, ResultSink& sink) {
  document.RefuseRepeatedKeys();
  for (const Json& benchmark : document.Members()) {
    if (benchmark.key().empty()) throw benchmark.ErrorHere("a benchmark has no name");
    benchmark.RefuseRepeatedKeys();
    Result result{.test = benchmark.key()};
    std::string ranges;
    for (const Json& measure : benchmark.Members()) {
      const std::string& name = measure.key();
      result.metrics.push_back(hints.Measurement(
          result.test, name, hints.Unit(result.test, name).value_or(BencherUnit(name)),
          {measure.At("value").Number()}));
      if (measure.Has("lower_value") || measure.Has("upper_value")) {
        ranges += fmt::format("{}: {} to {}\n", name, measure.Text("lower_value"),
                              measure.Text("upper_value"));
      }
    }
    if (!ranges.empty()) AttachText(result, "range", ranges);
    sink.Add(std::move(result), run);
  }
}

// github-action-benchmark's [{"name": ..., "unit": ..., "value": N}]
bool IsActionList(const Json& value) {
  if (!value.IsArray() || value.Items().empty()) return false;
  const Json& first = value.Items()[0];
  return first.Has("name") && !first.Has("test") && !first.Has("metrics");
}

class ActionReader {
 public:
  ActionReader(MetricHints& hints, ResultSink& sink) : hints_(hints), sink_(sink) {}

  void ReadList(const Json& list, uint64_t run) {
    for (Result& result : ResultsOf(list, std::nullopt)) sink_.Add(std::move(result), run);
  }

  // data.js: {"entries": {SUITE: [{"commit": ..., "date": ..., "tool": ..., "benches": LIST}]}}
  void ReadHistory(const Json& document) {
    const std::set<std::string> shared = NamesInSeveralSuites(document);
    for (const Json& suite : document.Members("entries")) {
      for (const Json& entry : suite.Items()) {
        const Labels labels = LabelsOf(entry, suite.key(), document.Text("repoUrl"));
        // Not from the file, so that importing it again once it has grown repeats no run.
        const std::string run = Hex(StableHash(
            fmt::format("{} {} {}", suite.key(), labels.Get("commit"), entry.Text("date"))));
        uint64_t ordinal = 0;
        for (Result& result : ResultsOf(entry.At("benches"), ToolDirection(entry.Text("tool")))) {
          if (shared.contains(result.test)) {
            result.test = TestId(result.test, {{"suite", suite.key()}});
          }
          result.labels = labels;
          result.run = run;
          result.ordinal = ordinal++;
          sink_.Add(std::move(result));
        }
      }
    }
  }

  // Left to the end, so that one bad entry does not keep back the years after it.
  void ThrowAtClash() const {
    if (!clash_.empty()) throw Error("{}", clash_);
  }

 private:
  static std::optional<Better> ToolDirection(std::string_view tool) {
    if (tool.empty()) return std::nullopt;
    const bool higher = tool == "customBiggerIsBetter" || tool == "benchmarkjs" || tool == "pytest";
    return higher ? Better::kHigher : Better::kLower;
  }

  static std::set<std::string> NamesInSeveralSuites(const Json& document) {
    std::map<std::string, const Json*> homes;
    std::set<std::string> shared;
    for (const Json& suite : document.Members("entries")) {
      for (const Json& entry : suite.Items()) {
        for (const Json& bench : entry.Items("benches")) {
          const auto home = homes.emplace(bench.Text("name"), &suite).first;
          if (home->second != &suite) shared.insert(home->first);
        }
      }
    }
    return shared;
  }

  static Labels LabelsOf(const Json& entry, const std::string& suite, const std::string& url) {
    const Json& commit = entry.At("commit");
    return Labels({{"commit", commit.At("id").String()},
                   {"commit_time", TimeLabel(commit.Text("timestamp"))},
                   {"time", FormatTime(static_cast<double>(entry.At("date").Unsigned()) / 1000)},
                   {"repository", url},
                   {"gha_suite", suite}});
  }

  Result ResultOf(const Json& bench, std::optional<Better> otherwise) {
    Result result{.test = bench.At("name").String()};
    if (result.test.empty()) throw bench.ErrorHere("a benchmark has no name");
    // For Go, the rest of the line can follow the unit.
    std::string unit = bench.Text("unit");
    unit = Trim(std::string_view(unit).substr(0, unit.find('\t')));
    if (unit.empty()) unit = hints_.Unit(result.test, "value").value_or("");
    const char* name = ConversionFactor(unit, "s") ? "time" : "value";
    result.metrics.push_back(
        hints_.Measurement(result.test, name, unit, {bench.At("value").Number()}, otherwise));
    for (const char* key : {"range", "extra"}) {
      if (bench.Has(key)) AttachText(result, key, bench.Text(key));
    }
    return result;
  }

  std::vector<Result> ResultsOf(const Json& list, std::optional<Better> otherwise) {
    std::map<std::string, size_t> counts;
    for (const Json& bench : list.Items()) ++counts[bench.Text("name")];
    std::vector<Result> results;
    for (const Json& bench : list.Items()) {
      if (counts[bench.Text("name")] == 1) {
        results.push_back(ResultOf(bench, otherwise));
      } else if (clash_.empty()) {
        clash_ = bench
                     .ErrorHere(fmt::format("several benchmarks of one run are named {}, so they "
                                            "are left out; rename them",
                                            Quote(bench.Text("name"))))
                     .what();
      }
    }
    return results;
  }

  MetricHints& hints_;
  ResultSink& sink_;
  std::string clash_;
};

}  // namespace

void ReadAnyJson(Input& input, ResultSink& sink, MetricHints& hints) {
  std::vector<std::string> keys = PlainJson::Keys();
  keys.insert(keys.end(), {"value", "benches"});
  JsonReader reader(input, keys);
  PlainJson plain(&hints);
  ActionReader action(hints, sink);
  for (Json value; reader.Next(value);) {
    if (value.Has("entries") && value.At("entries").IsObject() && !IsBencher(value)) {
      action.ReadHistory(value);
    } else if (IsActionList(value)) {
      action.ReadList(value, sink.count());
    } else if (IsBencher(value)) {
      AddBencher(value, sink.count(), hints, sink);
    } else {
      plain.Add(value, sink);
    }
  }
  action.ThrowAtClash();
}

}  // namespace perfstream
