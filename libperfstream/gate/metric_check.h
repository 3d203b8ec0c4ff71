// One metric of one result on its way to a verdict.
#pragma once

#include <optional>

#include "gate/baselines.h"
#include "gate/check.h"
#include "stats/evidence.h"

namespace perfstream {

class MetricCheck {
 public:
  MetricCheck(const Result& result, Metric& metric, Baselines& baselines,
              const CheckOptions& options);

  bool gated() const { return gated_; }
  // Whether anything was there to compare with: a baseline or a budget.
  bool compared() const { return baseline_.result || limits_.min || limits_.max; }

  // What is to be weighed, together with the rest of the suite: the change from the baseline, and
  // the recent level's from the distant reference.
  const std::optional<Comparison>& change() const { return change_; }
  const std::optional<Comparison>& creep() const { return creep_; }

  void JudgeChange(const Evidence& evidence);
  void JudgeCreep(const Evidence& evidence);
  // Applies the budget, and gives the metric its verdict.
  void Conclude();

 private:
  void Prepare(std::vector<double> values, Baselines& baselines);
  void Invalidate(std::string reason, std::string remedy);
  void ApplyAccepts(double worsening);
  bool IsSpent(const Policy::Accept& accept) const;
  void ApplyBudget(const std::optional<Quantity>& budget, bool is_max);
  std::string Entry(std::string_view kind) const;
  std::string RemedyForDrop() const;
  double Worse(double percent) const {
    return metric_.better == Better::kHigher ? -percent : percent;
  }

  const Result& result_;
  Metric& metric_;
  const CheckOptions& options_;
  Limits limits_;
  bool gated_;
  MetricOf baseline_;
  std::optional<Comparison> change_;
  std::optional<Comparison> creep_;
  Verdict verdict_;
};

}  // namespace perfstream
