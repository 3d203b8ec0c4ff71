#include "formats/tools/jmh.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "base/summary.h"
#include "base/text.h"
#include "formats/common/common.h"
#include "formats/plain/tool_json.h"
#include "model/units.h"

namespace perfstream {
namespace {

// A fork in sample mode can count many millions of calls.
constexpr double kMaxSamples = 100'000;

using Histogram = std::map<double, double>;  // value, count

Histogram ReadHistogram(const Json& fork) {
  Histogram histogram;
  for (const Json& iteration : fork.Items()) {
    for (const Json& bin : iteration.Items()) {
      const std::span<const Json> pair = bin.Items();
      if (pair.size() != 2 || !std::isfinite(pair[0].Number())) {
        throw bin.ErrorHere("a histogram's bin should be [VALUE, COUNT]");
      }
      histogram[pair[0].Number()] += static_cast<double>(pair[1].Unsigned());
    }
  }
  return histogram;
}

double Quantile(const Histogram& histogram, double total, double rank) {
  double below = 0;
  for (const auto& [value, count] : histogram) {
    below += count;
    if (below >= total * rank / 100) return value;
  }
  return NAN;
}

void SetFromHistogram(const Histogram& histogram, Metric& metric) {
  double total = 0;
  double sum = 0;
  for (const auto& [value, count] : histogram) {
    total += count;
    sum += value * count;
  }
  if (total <= kMaxSamples) {
    for (const auto& [value, count] : histogram) {
      metric.samples.insert(metric.samples.end(), static_cast<size_t>(count), value);
    }
    return;
  }
  Summary summary{.n = static_cast<uint64_t>(std::min(total, 1e18)),
                  .median = Quantile(histogram, total, 50),
                  .mean = sum / total,
                  .min = histogram.begin()->first,
                  .max = histogram.rbegin()->first};
  for (const double rank : {90.0, 95.0, 99.0, 99.9}) {
    summary.percentiles.push_back({rank, Quantile(histogram, total, rank)});
  }
  metric.summary = std::make_shared<Summary>(std::move(summary));
}

size_t ForksOf(const Json& figures) {
  return std::max(figures.Items("rawData").size(), figures.Items("rawDataHistogram").size());
}

Metric ReadFork(std::string name, const Json& figures, size_t fork) {
  Metric metric{.name = std::move(name), .unit = figures.At("scoreUnit").Text()};
  if (fork < figures.Items("rawData").size()) {
    metric.samples = figures.Items("rawData")[fork].Numbers();
  } else if (fork < figures.Items("rawDataHistogram").size()) {
    SetFromHistogram(ReadHistogram(figures.Items("rawDataHistogram")[fork]), metric);
  } else if (fork == 0) {
    metric.summary = std::make_shared<Summary>(Summary{.mean = figures.At("score").Number()});
  }
  return metric;
}

// Such as p0.99 or read:p0.99, which the samples already hold.
bool IsPercentile(std::string_view name) {
  name.remove_prefix(name.rfind('p') == name.npos ? 0 : name.rfind('p'));
  return name.starts_with("p0.") || name == "p1.00";
}

// A unit says little here: gc.alloc.rate is in MB/sec, but is no throughput.
void AddSecondary(const Json& figures, size_t fork, MetricDefaults& defaults, Result& result) {
  std::string_view name = figures.key();
  Consume(name, "\u00b7");  // before JMH 1.37
  if (IsPercentile(name) || figures.Text("scoreUnit") == "---") return;
  Metric metric = ReadFork(std::string(name), figures, fork);
  if (!metric.measured()) return;
  metric.better = Better::kNeither;
  if (const std::optional<Better> better = defaults.Direction(result.test, name)) {
    metric.better = *better;
  } else if (name == "gc.alloc.rate.norm") {
    metric.better = Better::kLower;
    // Less than a byte is the harness's own, and varies many times over.
    metric.gated = !(Median(metric.samples) < 1);
  }
  result.metrics.push_back(std::move(metric));
}

std::string BenchmarkId(const Json& entry) {
  std::vector<Label> parameters = {{"mode", entry.At("mode").Text()}};
  for (const Json& value : entry.Members("params")) {
    parameters.push_back({std::string(value.key()), value.Text()});
  }
  if (entry.Number("threads") > 1) parameters.push_back({"threads", entry.Text("threads")});
  return TestId(entry.At("benchmark").String(), parameters);
}

Labels LabelsOf(const Json& entry) {
  // The others hold paths and ports, which change from run to run.
  std::vector<std::string> tuning;
  for (const Json& argument : entry.Items("jvmArgs")) {
    if (argument.String().starts_with("-X")) tuning.push_back(argument.Text());
  }
  return Labels(
      {{"jmh_version", entry.Text("jmhVersion")},
       {"jmh_jdk", entry.Text("jdkVersion")},
       {"jmh_vm", entry.Text("vmName")},
       {"jmh_vm_version", entry.Text("vmVersion")},
       {"jmh_vm_options", Join(tuning, " ")},
       {"jmh_batch_size",
        entry.Number("measurementBatchSize") > 1 ? entry.Text("measurementBatchSize") : ""}});
}

void AddEntry(const Json& entry, RunCounter& runs, MetricDefaults& defaults, ResultSink& sink) {
  const Result blank{.test = BenchmarkId(entry), .labels = LabelsOf(entry)};
  // The direction hangs on it.
  const std::string mode = entry.Text("mode");
  const bool is_rate = mode == "thrpt";
  if (!is_rate && mode != "avgt" && mode != "sample" && mode != "ss") {
    throw entry.ErrorHere("the mode must be thrpt, avgt, sample or ss, not " + Quote(mode));
  }
  const Json& primary = entry.At("primaryMetric");
  const auto warn = [&](const std::string& message) {
    sink.doubts().Warn(entry.ErrorHere(Quote(blank.test) + message).what());
  };
  const std::string unit = primary.Text("scoreUnit");
  if (MakeMetric("", unit, {}).better != (is_rate ? Better::kHigher : Better::kLower)) {
    warn(fmt::format(" has the unit {}, which does not fit its mode; the mode gives the direction",
                     Quote(unit)));
  }
  if (ForksOf(primary) > 0 && entry.Number("forks") > static_cast<double>(ForksOf(primary))) {
    warn(fmt::format(" has results from only {} of its {} forks; the others may have crashed",
                     ForksOf(primary), entry.Text("forks")));
  }
  for (size_t fork = 0; fork < std::max<size_t>(ForksOf(primary), 1); ++fork) {
    Result result = blank;
    Metric metric = ReadFork(is_rate ? "throughput" : "time", primary, fork);
    metric.better = is_rate ? Better::kHigher : Better::kLower;
    if (metric.measured()) {
      result.metrics.push_back(std::move(metric));
    } else {
      result.status = Status::kFail;
      result.reason = fmt::format("fork {} measured nothing", fork + 1);
    }
    for (const Json& figures : entry.Members("secondaryMetrics")) {
      AddSecondary(figures, fork, defaults, result);
    }
    sink.Add(std::move(result), runs.Next(blank.test));
  }
}

}  // namespace

void ReadJmh(Input& input, ResultSink& sink, MetricDefaults& defaults) {
  const ToolJson format{"jmh", {"jmhVersion", "primaryMetric"}, {"<failure", "<forked VM failed"}};
  RunCounter runs;
  ReadToolJson(input, format, sink, [&](const Json& document) {
    if (document.Has("primaryMetric")) AddEntry(document, runs, defaults, sink);
    if (!document.IsArray()) return document.Has("primaryMetric");
    if (!document.Items().empty() && document.Items()[0].IsArray()) return false;
    for (const Json& entry : document.Items()) AddEntry(entry, runs, defaults, sink);
    return true;
  });
}

}  // namespace perfstream
