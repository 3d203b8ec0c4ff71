#include "render/junit.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "model/units.h"
#include "render/escape.h"
#include "render/headline.h"

namespace perfstream {
namespace {

struct Totals {
  size_t tests = 0;
  size_t failures = 0;
  size_t errors = 0;
  size_t skipped = 0;
};

std::string NameAttributes(const Result& result, const std::vector<std::string>& keys) {
  // Dots within the parameters are no part of a package's name.
  const size_t dot = result.test.rfind('.', result.test.find('('));
  const bool dotted = dot != std::string::npos && dot > 0 && dot + 1 < result.test.size();
  std::string name = dotted ? result.test.substr(dot + 1) : result.test;
  for (const std::string& key : keys) {
    const std::string_view value = result.labels.Get(key);
    if (!value.empty()) name += fmt::format(" [{}={}]", key, value);
  }
  return fmt::format(R"(classname="{}" name="{}")",
                     XmlText(dotted ? result.test.substr(0, dot) : "perfstream"), XmlText(name));
}

// `rows` are those of one result.
std::string OutcomeElement(std::span<const ResultRow> rows, Totals& totals) {
  const Result& result = *rows[0].result;
  const ResultRow& worst = *std::ranges::max_element(rows, {}, &ResultRow::grade);
  const std::string message = XmlText(worst.reason());
  if (worst.grade == Grade::kFail) {
    ++(result.IsError() ? totals.errors : totals.failures);
    return fmt::format(
        "    <{0} message=\"{1}\">{2}</{0}>\n", result.IsError() ? "error" : "failure", message,
        XmlText(result.MeasurementFailed() ? FailureText(result) : VerdictText(result)));
  }
  if (result.status == Status::kSuccess) return "";
  ++totals.skipped;
  return fmt::format("    <skipped message=\"{}\"/>\n", message);
}

std::string Figures(std::span<const ResultRow> rows) {
  std::string text;
  for (const ResultRow& row : rows) {
    if (row.verdict) {
      text += fmt::format("{}: {}: {}\n", Name(row.grade), row.metric->name, row.verdict->reason);
    } else if (row.metric) {
      text +=
          fmt::format("{}: {}\n", row.metric->name, FormatQuantity(row.median, row.metric->unit));
    }
  }
  for (const std::string& line : BaselineLines({rows.begin(), rows.end()})) text += line + '\n';
  return text.empty() ? text : fmt::format("    <system-out>{}</system-out>\n", XmlText(text));
}

}  // namespace

std::string RenderJunit(const std::vector<ResultRow>& rows) {
  const std::vector<std::string> keys = DistinguishingKeys(rows);
  Totals totals;
  std::string cases;
  for (auto first = rows.begin(), end = first; first != rows.end(); first = end, ++totals.tests) {
    end = std::find_if(first, rows.end(),
                       [&](const ResultRow& row) { return row.result != first->result; });
    cases += fmt::format("  <testcase {} time=\"0\">\n{}{}  </testcase>\n",
                         NameAttributes(*first->result, keys), OutcomeElement({first, end}, totals),
                         Figures({first, end}));
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuite name=\"perfstream\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n"
      "{}</testsuite>\n",
      totals.tests, totals.failures, totals.errors, totals.skipped, cases);
}

}  // namespace perfstream
