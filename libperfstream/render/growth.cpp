#include "render/growth.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <unordered_map>

#include "model/scale.h"
#include "model/units.h"
#include "stats/growth.h"

namespace perfstream {
namespace {

double FitExponent(std::span<const Growth::Step> steps) {
  std::vector<double> scales;
  std::vector<double> values;
  scales.reserve(steps.size());
  values.reserve(steps.size());
  for (const auto& [scale, row] : steps) {
    scales.push_back(scale);
    values.push_back(row->median * ToBaseUnit(row->metric->unit).factor);
  }
  return GrowthExponent(scales, values);
}

}  // namespace

std::string Growth::Describe() const {
  const auto power = [](double k) { return fmt::format("n^{:.2f}", std::abs(k) < 0.005 ? 0 : k); };
  if (std::abs(last_exponent - exponent) < 0.15) return power(exponent);
  return fmt::format("{} (at the end {})", power(exponent), power(last_exponent));
}

std::vector<Growth> GrowthOf(const std::vector<ResultRow>& rows) {
  std::vector<Growth> all;
  std::unordered_map<std::string, size_t> index;
  for (const ResultRow& row : rows) {
    if (row.result->status != Status::kSuccess || row.runs.values.empty() || !(row.median > 0))
      continue;
    for (const auto& [test, parameter, size] : ScalesOf(row.result->test)) {
      const std::string key = fmt::format("{}\n{}\n{}\n{}", test, parameter, row.metric->name,
                                          row.result->labels.WithoutRun().bytes());
      const auto [entry, added] = index.try_emplace(key, all.size());
      if (added) all.push_back({test, parameter});
      all[entry->second].steps.push_back({size, &row});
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
