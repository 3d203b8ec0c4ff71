#include "render/growth.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <unordered_map>

#include "base/number.h"
#include "model/units.h"

namespace perfstream {
namespace {

double FitExponent(std::span<const Growth::Step> steps) {
  double mean_x = 0;
  for (const Growth::Step& step : steps) mean_x += std::log(step.scale) / steps.size();
  double products = 0;
  double squares = 0;
  for (const Growth::Step& step : steps) {
    const double x = std::log(step.scale) - mean_x;
    products += x * std::log(step.row->median * ToBaseUnit(step.row->metric->unit).factor);
    squares += x * x;
  }
  return products / squares;
}

}  // namespace

std::string Growth::Describe() const {
  const auto power = [](double k) { return fmt::format("n^{:.2f}", std::abs(k) < 0.005 ? 0 : k); };
  if (std::abs(last_exponent - exponent) < 0.15) return power(exponent);
  return fmt::format("{} (at the end {})", power(exponent), power(last_exponent));
}

std::vector<Growth> GrowthOf(const std::vector<Row>& rows) {
  std::vector<Growth> all;
  std::unordered_map<std::string, size_t> index;
  for (const Row& row : rows) {
    if (row.result->status != Status::kSuccess || !(row.median > 0)) continue;
    const ParsedTestId id = ParseTestId(row.result->test);
    for (size_t i = 0; i < id.parameters.size(); ++i) {
      const double scale = ParseNumber(id.parameters[i].value).value_or(0);
      if (!(scale > 0) || std::isinf(scale)) continue;
      std::vector<Label> others = id.parameters;
      others.erase(others.begin() + i);
      Growth growth{TestId(id.name, others), id.parameters[i].key};
      const std::string key =
          fmt::format("{}\n{}\n{}\n{}", growth.test, growth.parameter, row.metric->name,
                      row.result->labels.WithoutRun().bytes());
      const auto [entry, added] = index.try_emplace(key, all.size());
      if (added) all.push_back(std::move(growth));
      all[entry->second].steps.push_back({scale, &row});
    }
  }
  for (Growth& growth : all) {
    std::vector<Growth::Step>& steps = growth.steps;
    std::stable_sort(steps.begin(), steps.end(), [](auto a, auto b) { return a.scale < b.scale; });
    steps.erase(
        std::unique(steps.begin(), steps.end(), [](auto a, auto b) { return a.scale == b.scale; }),
        steps.end());
    if (steps.size() < 2) continue;
    growth.exponent = FitExponent(steps);
    growth.last_exponent = FitExponent(std::span(steps).last(2));
  }
  std::erase_if(all, [](const Growth& growth) { return growth.steps.size() < 2; });
  return all;
}

}  // namespace perfstream
