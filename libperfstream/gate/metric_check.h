// One metric of one result on its way to a verdict.
#pragma once

#include <optional>

#include "gate/check.h"
#include "stats/evidence.h"

namespace perfstream {

class MetricCheck {
 public:
  MetricCheck(const Result& result, Metric& metric, Baseline baseline, const CheckOptions& options,
              Doubts& doubts);

  const Result& result() const { return result_; }
  const Metric& metric() const { return metric_; }
  bool gated() const { return gated_; }
  // Whether it is gated and has a baseline or a budget.
  bool compared() const { return gated_ && (baseline_.result || limits_.min || limits_.max); }

  // What is to be weighed together with the rest of the suite: the change from the baseline, which
  // the caller may move from, and that of the recent level from the distant one.
  std::optional<Comparison>& change() { return change_; }
  const std::unique_ptr<Comparison>& creep() const { return creep_; }

  void JudgeChange(const Evidence& evidence);
  void JudgeCreep(const Evidence& evidence);
  // Applies the budget, and gives the metric its verdict.
  void Conclude();

 private:
  void Prepare(std::vector<double> values, Doubts& doubts);
  void Invalidate(std::string reason, std::string remedy);
  void ApplyAccepts(double worsening);
  bool IsSpent(const Policy::Accept& accept) const;
  void ApplyBudget(const std::optional<Quantity>& budget, bool is_max);
  std::string Entry(std::string_view kind) const;
  std::string RemedyForDrop() const;
  MetricId id() const { return {result_.test, metric_.name, result_.labels, result_.former_test}; }
  double Worse(double percent) const {
    return metric_.better == Better::kHigher ? -percent : percent;
  }

  const Result& result_;
  Metric& metric_;
  const CheckOptions& options_;
  Limits limits_;
  bool gated_;
  Baseline baseline_;
  std::optional<Comparison> change_;
  std::unique_ptr<Comparison> creep_;
  Verdict verdict_;
};

}  // namespace perfstream
