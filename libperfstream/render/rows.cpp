#include "render/rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_set>

#include "base/error.h"
#include "base/number.h"
#include "base/summary.h"
#include "base/text.h"
#include "gate/wording.h"

namespace perfstream {
namespace {

// Row::word()'s values, worst first, with what the summary calls them.
constexpr std::pair<std::string_view, std::string_view> kWords[] = {
    {"error", "pipeline error"},
    {"broken", "broken"},
    {"fail", "regressed"},
    {"missing", "missing"},
    {"invalid", "invalid"},
    {"budget", "over budget"},
    {"worse", "worse"},
    {"warn", "warning"},
    {"creep", "creeping"},
    {"accepted", "accepted"},
    {"improved", "improved"},
    {"noisy", "too noisy to tell"},
    {"new", "new"},
    {"pass", "unchanged"},
    {"same", "unchanged"},
    {"skip", "skipped"},
    {"xfail", "failed as expected"}};

size_t RankOf(std::string_view word) {
  return std::find_if(std::begin(kWords), std::end(kWords),
                      [&](const auto& entry) { return entry.first == word; }) -
         std::begin(kWords);
}

size_t CountDistinct(const std::vector<Row>& rows, const std::vector<std::string>& keys) {
  std::unordered_set<std::string> seen;
  for (const Row& row : rows) {
    std::string name = row.result->test + '\0' + (row.metric ? row.metric->name : "");
    for (const std::string& key : keys) name.append(1, '\0').append(row.result->labels.Get(key));
    seen.insert(std::move(name));
  }
  return seen.size();
}

}  // namespace

Grade Row::grade() const {
  if (result->MeasurementFailed()) return Grade::kFail;
  return verdict && judged ? verdict->grade : Grade::kPass;
}

double Row::worsening() const {
  if (!verdict || !verdict->change || std::isnan(*verdict->change)) return 0;
  return metric->better == Better::kHigher ? -*verdict->change : *verdict->change;
}

std::string_view Row::word() const {
  if (result->IsError()) return "error";
  if (result->MeasurementFailed()) return "broken";
  if (!verdict) return result->status == Status::kSuccess ? "" : Name(result->status);
  const Finding found = verdict->finding;
  if (found == Finding::kRegressed) return judged ? Name(verdict->grade) : "worse";
  if (found == Finding::kUnchanged) return judged ? "pass" : "same";
  if (found == Finding::kOverBudget) return "budget";
  if (found == Finding::kUngated || (found == Finding::kNew && !metric->gated)) return "";
  return RankOf(Name(found)) < std::size(kWords) ? Name(found) : Name(verdict->grade);
}

Tone Row::tone() const {
  if (grade() == Grade::kFail) return Tone::kBad;
  if (grade() == Grade::kWarn || word() == "worse") return Tone::kWarning;
  if (word() == "improved") return Tone::kGood;
  return word() == "skip" || (metric && verdict && word().empty()) ? Tone::kFaint : Tone::kPlain;
}

std::string Row::reason() const {
  const std::string text = verdict ? verdict->reason : FailureText(*result);
  if (!verdict && result->status == Status::kSuccess) return "";
  const std::string_view trimmed = Trim(text);
  return std::string(trimmed.substr(0, trimmed.find('\n')));
}

std::vector<Row> RowsOf(const std::vector<Result>& results) {
  std::vector<Row> rows;
  for (const Result& result : results) {
    if (!result.IsTest() && !result.IsError()) continue;
    if (result.metrics.empty()) rows.push_back({.result = &result, .median = NAN});
    for (const Metric& metric : result.metrics) {
      Row& row =
          rows.emplace_back(Row{&result, &metric, metric.verdict.get(), RunsOf(result, metric)});
      row.median = Median(row.runs.values);
    }
  }
  return rows;
}

void SortWorstFirst(std::vector<Row>& rows) {
  struct Ranked {
    std::tuple<int, size_t, double> rank;
    size_t index;
  };
  std::vector<Ranked> order;
  order.reserve(rows.size());
  for (const Row& row : rows) {
    const std::string_view word = row.word();
    // Those without a finding keep the stream's order.
    const double size = word == "improved" ? -row.worsening() : word.empty() ? 0 : row.worsening();
    order.push_back({{-static_cast<int>(row.grade()), RankOf(word), -size}, order.size()});
  }
  std::stable_sort(order.begin(), order.end(),
                   [](const Ranked& a, const Ranked& b) { return a.rank < b.rank; });
  std::vector<Row> sorted;
  sorted.reserve(rows.size());
  for (const Ranked& ranked : order) sorted.push_back(std::move(rows[ranked.index]));
  rows = std::move(sorted);
}

std::string SummaryLine(const std::vector<Row>& rows) {
  std::map<size_t, size_t> counts;
  std::set<std::string_view> tests;
  Grade worst = Grade::kPass;
  bool judged = false;
  bool compared = false;
  const Result* previous = nullptr;
  for (const Row& row : rows) {
    worst = std::max(worst, row.grade());
    judged = judged || (row.verdict && row.judged);
    compared = compared || row.verdict;
    if (row.result->IsTest()) tests.insert(row.result->test);
    // What befell a whole test counts once, however many metrics it has.
    if (row.verdict || row.result != previous) ++counts[RankOf(row.word())];
    previous = row.result;
  }
  counts.erase(std::size(kWords));
  std::vector<std::string> parts;
  if (counts.empty() || (!compared && !tests.empty())) parts.push_back(Count(tests.size(), "test"));
  for (const auto& [rank, count] : counts) {
    const auto [word, name] = kWords[rank];
    const bool noun = word == "error" || word == "warn";
    parts.push_back(noun ? Count(count, name) : fmt::format("{} {}", count, name));
  }
  const char* lead = worst >= Grade::kFail   ? "FAIL: "
                     : worst == Grade::kWarn ? "WARN: "
                     : judged                ? "PASS: "
                                             : "";
  return lead + Join(parts, ", ");
}

Labels SharedLabels(const std::vector<Row>& rows) {
  std::optional<std::vector<Label>> shared;
  for (const Row& row : rows) {
    const Labels& labels = row.result->labels;
    if (row.result->IsError()) continue;
    if (!shared) shared = labels.all();
    std::erase_if(*shared,
                  [&](const Label& label) { return labels.Get(label.key) != label.value; });
  }
  return shared ? Labels(*shared) : Labels();
}

std::vector<std::string> VaryingKeys(const std::vector<Row>& rows) {
  std::set<std::string> keys;
  for (const Row& row : rows) {
    for (const Label& label : row.result->labels.all()) {
      if (!label::IsOfRun(label.key)) keys.insert(label.key);
    }
  }
  const Labels shared = SharedLabels(rows);
  for (const Label& label : shared.all()) keys.erase(label.key);
  return {keys.begin(), keys.end()};
}

std::vector<std::string> DistinguishingKeys(const std::vector<Row>& rows, std::string_view given) {
  std::vector<std::string> varying = VaryingKeys(rows);
  std::vector<std::string> chosen{std::string(given)};
  // Those that people name things by come first.
  for (const std::string_view key :
       {label::kCommit, label::kHost, label::kDevice, label::kVersion}) {
    std::stable_partition(varying.begin(), varying.end(),
                          [&](const std::string& own) { return own == key; });
  }
  size_t distinct = varying.empty() ? 0 : CountDistinct(rows, chosen);
  for (const std::string& key : varying) {
    if (distinct == rows.size()) break;
    chosen.push_back(key);
    const size_t with_key = CountDistinct(rows, chosen);
    if (with_key == distinct) chosen.pop_back();
    distinct = with_key;
  }
  return {chosen.begin() + 1, chosen.end()};
}

std::string FormatInterval(const Verdict& verdict) {
  if (!verdict.low || !verdict.high) return "";
  return FormatChange(*verdict.low) + " to " + FormatChange(*verdict.high);
}

std::string LabelText(const Labels& labels, const std::vector<std::string>& keys) {
  std::vector<std::string> pairs;
  for (const std::string& key : keys) {
    const std::string_view value = labels.Get(key);
    if (!value.empty()) pairs.push_back(fmt::format("{}={}", key, ShortCommit(value)));
  }
  return Join(pairs, " ");
}

}  // namespace perfstream
