#include "model/parts.h"

#include <span>
#include <unordered_map>

#include "model/codec.h"
#include "model/merge.h"
#include "model/units.h"

namespace perfstream {

std::shared_ptr<const Verdict> InUnit(const std::shared_ptr<const Verdict>& verdict,
                                      std::optional<double> factor) {
  if (!verdict || factor.value_or(1) == 1) return verdict;
  auto converted = std::make_shared<Verdict>(*verdict);
  if (converted->baseline) *converted->baseline *= *factor;
  if (converted->value) *converted->value *= *factor;
  return converted;
}

void ForEachPart(const Result& result, const std::function<void(const Result&)>& visit) {
  if (result.parts.empty()) return visit(result);
  const Labels shared = result.labels.WithoutRun();
  Result part{.test = result.test, .reason = result.reason, .envelope = result.envelope};
  Labels own;
  Labels whole = shared;
  std::unordered_map<std::string_view, const Metric*> judged;
  for (const Metric& metric : result.metrics) {
    if (metric.verdict) judged.emplace(metric.name, &metric);
  }
  for (size_t i = 0; i < result.parts.size(); ++i) {
    part.envelope.route = result.envelope.route;
    DecodeResult(result.parts[i], part);
    if (part.labels != own) whole = shared.With((own = part.labels).all());
    part.labels = whole;
    part.status = result.status;
    part.role = result.role;
    part.parts.clear();
    for (Metric& metric : part.metrics) {
      const auto merged = judged.find(metric.name);
      if (merged == judged.end()) continue;
      metric.verdict =
          InUnit(merged->second->verdict, ConversionFactor(merged->second->unit, metric.unit));
    }
    // The attachments, the explanation and the verdicts on what no part measured go with the first.
    if (i == 0) part.explanation = result.explanation;
    for (const Metric& metric : i == 0 ? std::span(result.metrics) : std::span<const Metric>()) {
      if (!metric.measured() && !part.FindMetric(metric.name)) part.metrics.push_back(metric);
    }
    visit(part);
    part.envelope.attachments.clear();
  }
}

std::vector<std::string> ProfilesOf(const Result& result) {
  std::vector<std::string> profiles;
  ForEachPart(result, [&](const Result& part) {
    profiles.insert(profiles.end(), part.profiles.begin(), part.profiles.end());
  });
  return profiles;
}

bool EditParts(Result& result, const std::function<bool(Result&)>& edit) {
  if (result.parts.empty()) return edit(result);
  Merger merger(std::vector<std::string>{});
  ForEachPart(result, [&](Result part) {
    if (edit(part)) merger.Add(part);
  });
  std::vector<Result> merged = merger.Finish();
  if (merged.empty()) return false;
  result = std::move(merged.back());
  return true;
}

}  // namespace perfstream
