#include "formats/tools/bencher.h"

#include <algorithm>
#include <span>

#include "base/text.h"
#include "formats/common/resolution.h"

namespace perfstream {
namespace {

// The units of Bencher's built-in measures.
std::string BencherUnit(std::string_view measure) {
  const std::string slug = ReplaceAll(Lower(measure), " ", "-");
  if (slug == "latency") return "ns";
  if (slug == "throughput") return "ops/s";
  if (slug == "build-time") return "s";
  return slug == "file-size" ? "B" : "";
}

}  // namespace

bool IsBencher(const Json& value) {
  return value.IsObject() && std::ranges::any_of(value.Members(), [](const Json& benchmark) {
           return benchmark.IsObject() &&
                  std::ranges::any_of(benchmark.Members(),
                                      [](const Json& measure) { return measure.Has("value"); });
         });
}

void AddBencher(const Json& document, uint64_t run, MetricDefaults& defaults, ResultSink& sink) {
  // Other tools nest a "value" as deep, as k6 does, and no part of their files may pass for
  // results.
  for (const Json& benchmark : document.Members()) {
    for (const Json& measure :
         benchmark.IsObject() ? benchmark.Members() : std::span(&benchmark, 1)) {
      if (measure.IsObject() && std::ranges::count(measure.Members(), "value", &Json::key) > 0)
        continue;
      throw measure.ErrorHere(
          fmt::format("{} is no measure with a \"value\", so this is not Bencher Metric Format, "
                      "nor another format that perfstream knows",
                      Quote(measure.key())));
    }
  }
  document.RefuseRepeatedKeys();
  for (const Json& benchmark : document.Members()) {
    if (benchmark.key().empty()) throw benchmark.ErrorHere("a benchmark has no name");
    benchmark.RefuseRepeatedKeys();
    Result result{.test = std::string(benchmark.key())};
    std::string ranges;
    for (const Json& measure : benchmark.Members()) {
      const std::string name(measure.key());
      const Json& value = measure.AtEvenIfNull("value");
      Metric& metric = result.metrics.emplace_back(defaults.Measurement(
          result.test, name, defaults.Unit(result.test, name).value_or(BencherUnit(name)),
          {value.Number()}));
      metric.resolution = ResolutionOf(value.Spelling(), metric.unit);
      if (measure.Has("lower_value") || measure.Has("upper_value")) {
        ranges += fmt::format("{}: {} to {}\n", name, measure.Text("lower_value"),
                              measure.Text("upper_value"));
      }
    }
    if (!ranges.empty()) AttachText(result, "range", ranges);
    sink.Add(std::move(result), run);
  }
}

}  // namespace perfstream
