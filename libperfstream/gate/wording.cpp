#include "gate/wording.h"

#include <cmath>

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "config/toml.h"
#include "model/units.h"

namespace perfstream {
namespace {

std::string Movement(const Verdict& verdict, const Metric& metric) {
  const std::string subject = verdict.statistic.empty() ? "" : verdict.statistic + " ";
  const std::string to = FormatQuantity(*verdict.value, metric.unit);
  if (*verdict.change == 0) return fmt::format("{}stayed at {}", subject, to);
  std::string text = subject + (*verdict.change > 0 ? "rose" : "fell");
  if (std::isfinite(*verdict.change)) {
    text += " " + FormatChange(*verdict.change).substr(1);
    if (verdict.low && verdict.high) {
      text += fmt::format(" ({} to {})", FormatChange(*verdict.low), FormatChange(*verdict.high));
    }
  }
  return fmt::format("{}, from {} to {}", text, FormatQuantity(*verdict.baseline, metric.unit), to);
}

std::string Judgement(const Evidence& evidence, const Limits& limits) {
  const std::string limit = "the limit of " + FormatExact(limits.fail) + "%";
  switch (evidence.conclusion) {
    case Conclusion::kLargeDrop:
      return "worse by more than " + limit;
    case Conclusion::kUnsure:
      return "probably worse by more than " + limit + ", which more runs would settle";
    case Conclusion::kSmallDrop:
      return "worse, but not clearly by more than " + limit;
    case Conclusion::kImproved:
      return "better";
    default:
      return evidence.noise_known && limits.warn == 0 ? "within the noise" : "within the limits";
  }
}

std::string Age(double seconds) {
  if (seconds < 7200) return Count(static_cast<size_t>(seconds / 60), "minute");
  if (seconds < 2 * 86400) return Count(static_cast<size_t>(seconds / 3600), "hour");
  return Count(static_cast<size_t>(seconds / 86400), "day");
}

}  // namespace

std::string DescribeEvidence(const Evidence& evidence, const Verdict& verdict, const Metric& metric,
                             const Limits& limits) {
  std::string text = Movement(verdict, metric);
  if (metric.better == Better::kNeither) return text;
  text += ": " + Judgement(evidence, limits);
  if (evidence.conclusion != Conclusion::kUnchanged &&
      std::abs(evidence.change * 100 - *verdict.change) > std::abs(*verdict.change) / 4) {
    text += fmt::format(", since all the runs together put it at {}",
                        FormatChange(evidence.change * 100));
  }
  if (evidence.against_history) text += ", judged against recent history";
  if (evidence.machine_removed) text += ", allowing for the machine's effect on the whole suite";
  if (!evidence.noise_known) text += "; with one run a side the noise is unknown";
  if (evidence.too_noisy) {
    text += fmt::format("; too noisy to show a drop of {}%, which needs about {} a side",
                        FormatExact(limits.fail), Count(evidence.runs_needed, "run"));
  }
  return text;
}

std::string_view ShortCommit(std::string_view commit) {
  const bool hash =
      commit.size() >= 40 && commit.find_first_not_of("0123456789abcdef") == commit.npos;
  return hash ? commit.substr(0, 10) : commit;
}

std::string DescribeBaseline(const Labels& baseline, const Labels& candidate) {
  std::vector<std::string> facts;
  if (const std::string_view commit = baseline.Get(label::kCommit); !commit.empty()) {
    const std::string_view branch = baseline.Get(label::kBranch);
    facts.push_back(
        fmt::format("{}{}{}", ShortCommit(commit), branch.empty() ? "" : " on ", branch));
  }
  if (const std::optional<double> time = ParseTime(baseline.Get(label::kTime))) {
    const double age = ParseTime(candidate.Get(label::kTime)).value_or(Now()) - *time;
    if (age >= 60) facts.push_back(Age(age) + " old");
  }
  std::vector<std::string> parts;
  if (!facts.empty()) parts.push_back("baseline: " + Join(facts, ", "));
  std::vector<std::string> added;
  std::vector<std::string> dropped;
  for (const std::string& key : DifferingKeys(baseline, candidate)) {
    const std::string_view was = baseline.Get(key);
    const std::string_view is = candidate.Get(key);
    if (was.empty() || is.empty()) {
      (was.empty() ? added : dropped).push_back(key);
    } else {
      parts.push_back(fmt::format("{} was {}, is {}", key, Quote(was), Quote(is)));
    }
  }
  if (!added.empty()) parts.push_back("the baseline has no label " + Join(added, ", "));
  if (!dropped.empty()) parts.push_back("this run has no label " + Join(dropped, ", "));
  return Join(parts, "; ");
}

std::string PolicyEntry(std::string_view kind, std::string_view test, std::string_view metric,
                        const Labels& machine) {
  std::string entry = fmt::format("[[{}]]\ntest = {}\n", kind, TomlString(GlobEscape(test)));
  if (!metric.empty()) entry += fmt::format("metric = {}\n", TomlString(GlobEscape(metric)));
  std::vector<std::string> labels;
  for (const Label& label : machine.all()) {
    const bool bare = label.key.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == label.key.npos;
    labels.push_back((bare ? label.key : TomlString(label.key)) + " = " +
                     TomlString(GlobEscape(label.value)));
  }
  if (!labels.empty()) entry += fmt::format("labels = {{ {} }}\n", Join(labels, ", "));
  return entry;
}

std::string PolicyQuantity(double value, std::string_view unit) {
  const std::string number = fmt::format("{:.6g}", value);
  return unit.empty() ? number : TomlString(fmt::format("{} {}", number, unit));
}

}  // namespace perfstream
