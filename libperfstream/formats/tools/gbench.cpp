#include "formats/tools/gbench.h"

#include <map>
#include <set>

#include "base/text.h"
#include "formats/common/common.h"
#include "formats/common/time_label.h"
#include "formats/tools/gbench_rows.h"
#include "json/json_reader.h"
#include "model/units.h"

namespace perfstream {
namespace {

std::vector<Label> ReadContext(const Json& context) {
  static const std::set<std::string> kUnstable = {"date", "mhz_per_cpu", "load_avg", "host_name"};
  std::vector<Label> labels = {{"host", context.Text("host_name")},
                               {"time", TimeLabel(context.Text("date"))}};
  for (const Json& fact : context.Members()) {
    if (!fact.IsScalar() || kUnstable.contains(fact.key())) continue;
    std::string value = fact.Text();
    if (fact.key() == "executable") value.erase(0, value.find_last_of("/\\") + 1);
    labels.push_back({LabelKey("gbench_" + fact.key()), value});
  }
  if (context.Text("cpu_scaling_enabled") == "true") {
    Warn(context.ErrorHere("CPU scaling was on, which makes times noisy").what());
  }
  return labels;
}

void ReadFigures(const Json& object, GbenchRow& row) {
  static const std::set<std::string> kNotCounters = {"family_index", "per_family_instance_index",
                                                     "repetitions",  "repetition_index",
                                                     "threads",      "iterations",
                                                     "real_time",    "cpu_time"};
  row.time_unit = object.Has("time_unit") ? object.Text("time_unit") : "ns";
  row.figures.emplace_back("time", object.At("real_time").Number());
  if (const auto cpu = object.Number("cpu_time")) row.figures.emplace_back("cpu_time", *cpu);
  for (const Json& member : object.Members()) {
    if (member.IsNumber() && !kNotCounters.contains(member.key())) {
      row.figures.emplace_back(member.key() == "time" ? "time_counter" : member.key(),
                               member.Number());
    }
  }
}

GbenchRow ReadRow(const Json& object) {
  GbenchRow row{.line = object.line(), .label = object.Text("label")};
  if (object.Has("run_type")) {
    row.name = object.At(object.Has("run_name") ? "run_name" : "name").String();
    if (object.Text("run_type") == "aggregate") row.aggregate = object.At("aggregate_name").Text();
  } else {
    row.SetNameWithSuffix(object.At("name").String());
  }
  if (const Json* index = object.Find("repetition_index")) row.repetition = index->Unsigned();
  if (const Json* count = object.Find("iterations")) row.iterations = count->Unsigned();
  if (object.Text("error_occurred") == "true") {
    row.status = Status::kFail;
    row.message = object.Text("error_message");
  } else if (object.Text("skipped") == "true") {
    row.status = Status::kSkip;
    row.message = object.Text("skip_message");
  } else if (row.aggregate.empty() || object.Has("real_time")) {
    ReadFigures(object, row);
  }
  return row;
}

GbenchReport ReadReport(const Json& document) {
  GbenchReport report;
  if (const Json* context = document.Find("context")) report.labels = ReadContext(*context);
  for (const Json& row : document.Items("benchmarks")) report.rows.push_back(ReadRow(row));
  return report;
}

std::optional<double>* FieldOf(Summary& summary, std::string_view aggregate) {
  if (aggregate == "mean") return &summary.mean;
  if (aggregate == "median") return &summary.median;
  if (aggregate == "stddev") return &summary.stddev;
  if (aggregate == "min") return &summary.min;
  return aggregate == "max" ? &summary.max : nullptr;
}

class Converter {
 public:
  Converter(std::string file, ResultSink& sink, MetricDefaults& defaults)
      : file_(std::move(file)), sink_(sink), defaults_(defaults) {}

  void Add(const GbenchReport& report) {
    labels_ = Labels(report.labels);
    std::map<std::string, std::set<uint64_t>> repetitions;
    for (const GbenchRow& row : report.rows) {
      if (!row.aggregate.empty()) continue;
      std::set<uint64_t>& seen = repetitions[row.name];
      if (row.repetition && !seen.insert(*row.repetition).second && !row.figures.empty()) {
        throw Error("{}:{}: two benchmarks are named {}; rename one", file_, row.line,
                    Quote(row.name));
      }
      sink_.Add(ResultOf(row), runs_.Next(row.name));
    }
    std::map<std::string, std::vector<const GbenchRow*>> aggregates;
    for (const GbenchRow& row : report.rows) {
      if (!repetitions.contains(row.name)) aggregates[row.name].push_back(&row);
    }
    for (const auto& [name, rows] : aggregates) AddSummarised(rows);
  }

 private:
  Result ResultOf(const GbenchRow& row) {
    if (row.name.empty()) throw Error("{}:{}: a benchmark has no name", file_, row.line);
    Result result{.test = row.name, .status = row.status, .reason = row.message};
    result.labels = row.label.empty() ? labels_ : labels_.With("gbench_label", row.label);
    for (const auto& [name, value] : row.figures) {
      if (name == "time" || name == "cpu_time") {
        result.metrics.push_back(MakeMetric(name, row.time_unit, {value}));
        result.metrics.back().gated = name == "time" && !row.coarse;
      } else {
        result.metrics.push_back(defaults_.Counter(row.name, name, "", {value}));
      }
    }
    if (row.coarse && row.aggregate != "stddev") {
      Warn(fmt::format("{}:{}: the time of {} has too few digits to gate; use the JSON", file_,
                       row.line, Quote(row.name)));
    }
    return result;
  }

  // For --benchmark_report_aggregates_only, which leaves out the repetitions.
  void AddSummarised(const std::vector<const GbenchRow*>& rows) {
    std::map<std::string, Summary> summaries;
    const GbenchRow* central = nullptr;
    for (const GbenchRow* row : rows) {
      if (row->status != Status::kSuccess) return sink_.Add(ResultOf(*row), runs_.Next(row->name));
      if (row->aggregate == "mean" || row->aggregate == "median") central = row;
      for (const auto& [name, value] : row->figures) {
        std::optional<double>* field = FieldOf(summaries[name], row->aggregate);
        if (field) *field = value;
      }
    }
    if (!central) return;
    Result result = ResultOf(*central);
    for (Metric& metric : result.metrics) {
      summaries[metric.name].n = central->iterations;
      metric.summary = std::make_shared<Summary>(summaries[metric.name]);
      metric.samples.clear();
    }
    sink_.Add(std::move(result), runs_.Next(central->name));
  }

  std::string file_;
  ResultSink& sink_;
  MetricDefaults& defaults_;
  Labels labels_;
  RunCounter runs_;
};

}  // namespace

void ReadGbench(Input& input, ResultSink& sink, MetricDefaults& defaults) {
  std::string text = ReadText(input);
  const bool is_json = text.find("\"benchmarks\"") != text.npos ||
                       text.find("\"num_cpus\"") != text.npos ||
                       text.find("\"real_time\"") != text.npos;
  Input again = Input::FromBytes(std::move(text), input.name());
  Converter converter(input.name(), sink, defaults);
  if (!is_json) {
    for (const GbenchReport& report : ReadGbenchConsole(again)) converter.Add(report);
    return;
  }
  JsonReader reader(again, {"context", "benchmarks", "real_time"});
  for (Json document; reader.Next(document);) {
    if (document.Has("benchmarks")) converter.Add(ReadReport(document));
  }
}

}  // namespace perfstream
