#include "formats/tools/bencher.h"

#include <algorithm>

#include "base/text.h"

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
  document.RefuseRepeatedKeys();
  for (const Json& benchmark : document.Members()) {
    if (benchmark.key().empty()) throw benchmark.ErrorHere("a benchmark has no name");
    benchmark.RefuseRepeatedKeys();
    Result result{.test = std::string(benchmark.key())};
    std::string ranges;
    for (const Json& measure : benchmark.Members()) {
      const std::string name(measure.key());
      result.metrics.push_back(defaults.Measurement(
          result.test, name, defaults.Unit(result.test, name).value_or(BencherUnit(name)),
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

}  // namespace perfstream
