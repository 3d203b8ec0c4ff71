#include "render/junit.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "model/explanation_text.h"
#include "model/units.h"
#include "model/verdict_text.h"
#include "render/escape.h"
#include "render/headline.h"
#include "render/remarks.h"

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
    return fmt::format("    <{0} message=\"{1}\">{2}</{0}>\n",
                       result.IsError() ? "error" : "failure", message,
                       XmlText(result.MeasurementFailed() ? FailureText(result)
                                                          : VerdictText(result) + WhyText(result)));
  }
  if (result.status == Status::kSuccess) return "";
  ++totals.skipped;
  return fmt::format("    <skipped message=\"{}\"/>\n", message);
}

std::string SystemOut(std::string_view text, std::string_view indent) {
  return text.empty() ? "" : fmt::format("{}<system-out>{}</system-out>\n", indent, XmlText(text));
}

std::string Figures(const std::vector<ResultRow>& rows) {
  std::string text;
  for (const ResultRow& row : rows) {
    if (row.verdict) {
      const std::string_view word = row.state == RowState::kUnsure ? row.word() : Name(row.grade);
      text += fmt::format("{}: {}: {}{}\n", word, row.metric->name, row.verdict->reason,
                          NoiseCaveats({row}));
    } else if (row.metric) {
      text +=
          fmt::format("{}: {}\n", row.metric->name, FormatQuantity(row.median, row.metric->unit));
    }
  }
  for (const std::string& line : BaselineLines(rows)) text += line + '\n';
  return SystemOut(text + WhyText(*rows[0].result), "    ");
}

std::string WarningsCase(const std::vector<Result>& results, Totals& totals) {
  std::vector<std::string> warnings;
  for (const Doubt& doubt : DoubtsOf(results)) {
    if (doubt.is_warning) warnings.push_back(doubt.text);
  }
  if (warnings.empty()) return "";
  ++totals.tests;
  ++totals.skipped;
  return fmt::format(
      "  <testcase classname=\"perfstream\" name=\"warnings about the run\" time=\"0\">\n"
      "    <skipped message=\"{}\"/>\n  </testcase>\n",
      XmlText(Join(warnings, "; ")));
}

}  // namespace

std::string RenderJunit(const std::vector<Result>& results, const std::vector<ResultRow>& rows) {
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
  std::string remarks;
  for (const Remark& remark : RemarksOf(results, rows)) {
    remarks += remark.text + (remark.commands.empty() ? "" : "\n") + remark.commands + '\n';
  }
  cases += WarningsCase(results, totals) + SystemOut(remarks, "  ");
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuite name=\"perfstream\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n"
      "{}</testsuite>\n",
      totals.tests, totals.failures, totals.errors, totals.skipped, cases);
}

}  // namespace perfstream
