#include "formats/tools/github_action.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/clock.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/common/resolution.h"
#include "formats/common/time_label.h"
#include "model/units.h"

namespace perfstream {
namespace {

std::optional<Better> ToolDirection(std::string_view tool) {
  if (tool.empty()) return std::nullopt;
  const bool higher = tool == "customBiggerIsBetter" || tool == "benchmarkjs" || tool == "pytest";
  return higher ? Better::kHigher : Better::kLower;
}

std::set<std::string> NamesInSeveralSuites(const Json& document) {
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

// For Go, the rest of the line can follow the unit.
std::string UnitOf(const Json& bench) {
  const std::string unit = bench.Text("unit");
  return std::string(Trim(std::string_view(unit).substr(0, unit.find('\t'))));
}

// The action takes Go's suffix -N off a name, and keeps it only as the line "N procs" of "extra".
std::string ProcessorsOf(const Json& bench) {
  const std::string extra = bench.Text("extra");
  for (const std::string_view line : Split(extra, '\n')) {
    const std::vector<std::string_view> words = Words(line);
    if (words.size() == 2 && words[1] == "procs" && ParseInteger(words[0]))
      return std::string(words[0]);
  }
  return "1";
}

}  // namespace

bool IsActionList(const Json& value) {
  if (!value.IsArray() || value.Items().empty()) return false;
  const Json& first = value.Items()[0];
  return (first.Has("name") || first.Has("value")) && !first.Has("test") && !first.Has("metrics");
}

void ActionReader::ReadList(const Json& list, uint64_t run) {
  for (Result& result : ResultsOf(list, "")) sink_.Add(std::move(result), run);
}

void ActionReader::ReadHistory(const Json& document) {
  const std::set<std::string> shared = NamesInSeveralSuites(document);
  for (const Json& suite : document.Members("entries")) {
    for (const Json& entry : suite.Items()) {
      const Json& commit = entry.At("commit");
      const Labels labels(
          {{"commit", commit.At("id").Text()},
           {"commit_time", ToolTimeLabel(commit.Text("timestamp"), file_, sink_.doubts())},
           {"time", FormatTime(static_cast<double>(entry.At("date").Unsigned()) / 1000)},
           {"repository", document.Text("repoUrl")},
           {"gha_suite", std::string(suite.key())}});
      // Not from the file, so that importing it again once it has grown repeats no run.
      const std::string run = Hex(StableHash(
          fmt::format("{} {} {}", suite.key(), labels.Get("commit"), entry.Text("date"))));
      uint64_t ordinal = 0;
      for (Result& result : ResultsOf(entry.At("benches"), entry.Text("tool"))) {
        if (shared.contains(result.test)) {
          result.test = TestId(result.test, {{"suite", std::string(suite.key())}});
        }
        result.labels = result.labels.empty() ? labels : labels.With(result.labels.all());
        result.run = run;
        result.ordinal = ordinal++;
        sink_.Add(std::move(result));
      }
    }
  }
}

void ActionReader::ThrowAtClash() const {
  if (!clash_.empty()) throw Error("{}", clash_);
}

Result ActionReader::ResultOf(const Json& bench, const std::string& tool) {
  Result result{.test = std::string(bench.At("name").String())};
  if (result.test.empty()) throw bench.ErrorHere("a benchmark has no name");
  std::string unit = UnitOf(bench);
  if (unit.empty()) unit = defaults_.Unit(result.test, "value").value_or("");
  const char* name = ConversionFactor(unit, "s") ? "time" : "value";
  // JavaScript writes NaN as null, and one such value must not keep back the years after it.
  const Json& value = bench.AtEvenIfNull("value");
  // With a custom tool the user chose the direction, though one for the whole suite.
  const bool chosen = tool.starts_with("custom") && !defaults_.Direction(result.test, name);
  const InferredDirection inferred = chosen ? DirectionOf(result.test, unit) : InferredDirection();
  Metric& metric = result.metrics.emplace_back(
      chosen && inferred.guessed
          ? Metric{name, unit, ToolDirection(tool).value_or(Better::kLower), {value.Number()}}
          : defaults_.Measurement(result.test, name, unit, {value.Number()}, ToolDirection(tool)));
  metric.resolution = ResolutionOf(value.Spelling(), unit);
  if (chosen && metric.better != ToolDirection(tool)) {
    sink_.doubts().Warn(
        fmt::format("{}: the tool {} contradicts the unit {} of {}; taking {} as better, unless "
                    "--better says otherwise",
                    file_, Quote(tool), Quote(unit), Quote(result.test), Name(metric.better)));
  }
  for (const char* key : {"range", "extra"}) {
    if (bench.Has(key)) AttachText(result, key, bench.Text(key));
  }
  return result;
}

// Benchmarks that share a name are told apart by their processors. They come last and only they get
// the label, so that the others keep the identities that earlier releases stored.
std::vector<Result> ActionReader::ResultsOf(const Json& list, const std::string& tool) {
  std::map<std::string_view, std::vector<const Json*>> by_name;
  for (const Json& bench : list.Items()) by_name[bench.At("name").String()].push_back(&bench);
  std::vector<Result> results;
  for (const Json& bench : list.Items()) {
    if (by_name[bench.At("name").String()].size() == 1) results.push_back(ResultOf(bench, tool));
  }
  for (const auto& [name, benches] : by_name) {
    if (benches.size() == 1) continue;
    std::set<std::string> processors;
    for (const Json* bench : benches) processors.insert(ProcessorsOf(*bench));
    if (processors.size() < benches.size()) {
      const std::string message = fmt::format(
          "several benchmarks of one run are named {} and cannot be told apart, so they are left "
          "out{}",
          Quote(name), tool.empty() ? "; rename them" : "");
      if (clash_.empty()) clash_ = benches[0]->ErrorHere(message).what();
      continue;
    }
    for (const Json* bench : benches) {
      results.push_back(ResultOf(*bench, tool));
      results.back().labels = Labels().With("gobench_procs", ProcessorsOf(*bench));
    }
  }
  return results;
}

}  // namespace perfstream
