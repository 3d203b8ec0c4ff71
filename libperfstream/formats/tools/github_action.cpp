#include "formats/tools/github_action.h"

#include <map>

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "formats/common/common.h"
#include "formats/common/time_label.h"
#include "model/units.h"

namespace perfstream {

bool IsActionList(const Json& value) {
  if (!value.IsArray() || value.Items().empty()) return false;
  const Json& first = value.Items()[0];
  return (first.Has("name") || first.Has("value")) && !first.Has("test") && !first.Has("metrics");
}

void ActionReader::ReadList(const Json& list, uint64_t run) {
  for (Result& result : ResultsOf(list, std::nullopt)) sink_.Add(std::move(result), run);
}

void ActionReader::ReadHistory(const Json& document) {
  const std::set<std::string> shared = NamesInSeveralSuites(document);
  for (const Json& suite : document.Members("entries")) {
    for (const Json& entry : suite.Items()) {
      const std::string name(suite.key());
      const Labels labels = LabelsOf(entry, name, document.Text("repoUrl"));
      // Not from the file, so that importing it again once it has grown repeats no run.
      const std::string run = Hex(StableHash(
          fmt::format("{} {} {}", suite.key(), labels.Get("commit"), entry.Text("date"))));
      uint64_t ordinal = 0;
      for (Result& result : ResultsOf(entry.At("benches"), ToolDirection(entry.Text("tool")))) {
        if (shared.contains(result.test)) {
          result.test = TestId(result.test, {{"suite", name}});
        }
        result.labels = labels;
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

std::optional<Better> ActionReader::ToolDirection(std::string_view tool) {
  if (tool.empty()) return std::nullopt;
  const bool higher = tool == "customBiggerIsBetter" || tool == "benchmarkjs" || tool == "pytest";
  return higher ? Better::kHigher : Better::kLower;
}

std::set<std::string> ActionReader::NamesInSeveralSuites(const Json& document) {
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

Labels ActionReader::LabelsOf(const Json& entry, const std::string& suite, const std::string& url) {
  const Json& commit = entry.At("commit");
  return Labels({{"commit", commit.At("id").Text()},
                 {"commit_time", TimeLabel(commit.Text("timestamp"))},
                 {"time", FormatTime(static_cast<double>(entry.At("date").Unsigned()) / 1000)},
                 {"repository", url},
                 {"gha_suite", suite}});
}

Result ActionReader::ResultOf(const Json& bench, std::optional<Better> otherwise) {
  Result result{.test = std::string(bench.At("name").String())};
  if (result.test.empty()) throw bench.ErrorHere("a benchmark has no name");
  // For Go, the rest of the line can follow the unit.
  std::string unit = bench.Text("unit");
  unit = Trim(std::string_view(unit).substr(0, unit.find('\t')));
  if (unit.empty()) unit = defaults_.Unit(result.test, "value").value_or("");
  const char* name = ConversionFactor(unit, "s") ? "time" : "value";
  result.metrics.push_back(
      defaults_.Measurement(result.test, name, unit, {bench.At("value").Number()}, otherwise));
  for (const char* key : {"range", "extra"}) {
    if (bench.Has(key)) AttachText(result, key, bench.Text(key));
  }
  return result;
}

std::vector<Result> ActionReader::ResultsOf(const Json& list, std::optional<Better> otherwise) {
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

}  // namespace perfstream
