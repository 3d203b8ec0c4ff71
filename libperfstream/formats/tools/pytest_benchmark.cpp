#include "formats/tools/pytest_benchmark.h"

#include <map>
#include <set>

#include "base/text.h"
#include "formats/common/common.h"
#include "formats/common/time_label.h"
#include "formats/plain/tool_json.h"
#include "formats/tools/junit.h"
#include "formats/tools/test_runner.h"
#include "model/units.h"

namespace perfstream {
namespace {

void AddMachine(const Json& machine, std::vector<Label>& labels) {
  labels.push_back({"host", machine.Text("node")});
  for (const std::string key :
       {"machine", "system", "release", "python_implementation", "python_version"}) {
    labels.push_back({"pytest_" + key, machine.Text(key)});
  }
  const Json* cpu = machine.Find("cpu");
  if (!cpu || !cpu->IsObject()) return;
  labels.push_back({"pytest_cpu", cpu->Text(cpu->Has("brand_raw") ? "brand_raw" : "brand")});
  labels.push_back({"pytest_cores", cpu->Text("count")});
}

void AddCommit(const Json& commit, std::string_view file, Doubts& doubts,
               std::vector<Label>& labels) {
  const std::string id = commit.Text("id");
  // Outside a repository it is a word such as "unversioned".
  if (id.empty() || id.find_first_not_of("0123456789abcdef") != id.npos) return;
  labels.push_back({"commit", id});
  labels.push_back({"commit_time", ToolTimeLabel(commit.Text("time"), file, doubts)});
  if (!commit.Text("branch").starts_with('(')) labels.push_back({"branch", commit.Text("branch")});
  if (commit.Text("dirty") == "true") labels.push_back({"dirty", "true"});
}

Labels LabelsOf(const Json& document, std::string_view file, Doubts& doubts) {
  std::vector<Label> labels = {{"time", ToolTimeLabel(document.Text("datetime"), file, doubts)},
                               {"pytest_benchmark_version", document.Text("version")}};
  if (const Json* machine = document.Find("machine_info")) AddMachine(*machine, labels);
  if (const Json* commit = document.Find("commit_info")) AddCommit(*commit, file, doubts, labels);
  return Labels(std::move(labels));
}

Metric TimeOf(const Json& stats) {
  if (!stats.Items("data").empty()) return MakeMetric("time", "s", stats.At("data").Numbers());
  Summary summary{.n = stats.At("rounds").Unsigned(),
                  .median = stats.At("median").Number(),
                  .mean = stats.Number("mean"),
                  .min = stats.Number("min"),
                  .max = stats.Number("max"),
                  .stddev = stats.Number("stddev")};
  if (const auto q1 = stats.Number("q1")) summary.percentiles.push_back({25, *q1});
  if (const auto q3 = stats.Number("q3")) summary.percentiles.push_back({75, *q3});
  return SummaryMetric("time", "s", std::move(summary));
}

Result ResultOf(const Json& entry, const Labels& labels, MetricDefaults& defaults, Doubts& doubts) {
  Result result{.test = std::string(entry.At("fullname").String()), .labels = labels};
  if (result.test.empty()) throw entry.ErrorHere("a benchmark has no name");
  result.metrics.push_back(TimeOf(entry.At("stats")));
  RecordedFigures recorded("pytest_", defaults);
  if (entry.Has("group")) recorded.AddText("group", entry.Text("group"));
  for (const Json& extra : entry.Members("extra_info")) {
    const std::string name(extra.key());
    if (extra.IsNumber()) {
      recorded.AddCounter(name == "time" ? "time_counter" : name, extra.Number());
    } else if (extra.IsScalar()) {
      recorded.AddText(name, extra.Text());
    } else {
      doubts.Note(
          fmt::format("the extra_info {} is a list or an object, and is left out", Quote(name)));
    }
  }
  // --benchmark-timer can make it CPU time.
  const std::string timer = entry.Has("options") ? entry.At("options").Text("timer") : "";
  if (!timer.empty() && !timer.ends_with("perf_counter")) recorded.AddText("timer", timer);
  recorded.MoveTo(result);
  return result;
}

// What pytest's JUnit file calls "a/b.py::C::test[x]": "a.b.C.test[x]".
std::string JunitId(std::string_view test) {
  const size_t bracket = std::min(test.find('[', test.find("::")), test.size());
  const std::string path = ReplaceAll(test.substr(0, bracket), ".py::", "::");
  return ReplaceAll(ReplaceAll(path, "::", "."), "/", ".").append(test.substr(bracket));
}

// By id. Of a test's several cases, as for an error in its teardown, a failed one is kept.
std::map<std::string, Result> ReadStatuses(const std::string& path) {
  std::map<std::string, Result> statuses;
  if (path.empty()) return statuses;
  Doubts doubts;
  ResultSink sink("", "", doubts, [&](const Result& test) {
    Result& kept = statuses[test.former_test.empty() ? test.test : test.former_test];
    if (kept.MeasurementFailed()) return;
    kept = {
        .test = test.test, .status = test.status, .reason = test.reason, .envelope = test.envelope};
  });
  Input input = Input::Open(path);
  MetricDefaults none;
  ReadJunit(input, sink, none);
  if (statuses.empty()) throw Error("{}: no tests; expected the XML of pytest --junitxml", path);
  return statuses;
}

}  // namespace

void ReadPytestBenchmark(const std::string& junit, Input& input, ResultSink& sink,
                         MetricDefaults& defaults) {
  const std::map<std::string, Result> statuses = ReadStatuses(junit);
  std::set<std::string> measured;
  RunCounter runs;
  Labels labels;
  const ToolJson format{"pytest",
                        {"machine_info", "benchmarks", "fullname"},
                        {"Fatal Python error", "INTERNALERROR>"}};
  ReadToolJson(input, format, sink, [&](const Json& document) {
    if (!document.Has("benchmarks")) return false;
    labels = LabelsOf(document, input.name(), sink.doubts());
    for (const Json& entry : document.Items("benchmarks")) {
      Result result = ResultOf(entry, labels, defaults, sink.doubts());
      if (!junit.empty()) {
        const auto found = statuses.find(JunitId(result.test));
        if (found == statuses.end()) {
          throw entry.ErrorHere(
              fmt::format("{} is not in {}; are they of the same run?", Quote(result.test), junit));
        }
        measured.insert(found->first);
        result.status = found->second.status;
        result.reason = found->second.reason;
        result.envelope = found->second.envelope;
      }
      const uint64_t run = runs.Next(result.test);
      sink.Add(std::move(result), run);
    }
    return true;
  });
  for (auto [id, test] : statuses) {
    const bool only_skipped = measured.empty() && test.status == Status::kSkip;
    if (test.status == Status::kSuccess || measured.contains(id) || only_skipped) continue;
    test.labels = labels;
    sink.Add(std::move(test), 0);
  }
}

}  // namespace perfstream
