#include "model/result.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/utf8.h"

namespace perfstream {
namespace {

constexpr std::string_view kErrorPrefix = "perfstream.error(";

constexpr std::array<std::string_view, 7> kStatuses = {"success",   "fail",   "skip",   "xfail",
                                                       "uxsuccess", "exists", "missing"};
constexpr std::array<std::string_view, 4> kRoles = {"candidate", "baseline", "history",
                                                    "reference"};
constexpr std::array<std::string_view, 3> kDirections = {"lower", "higher", "neither"};
constexpr std::array<std::string_view, 3> kGrades = {"pass", "warn", "fail"};
constexpr std::array<std::string_view, 16> kFindings = {
    "",           "regressed", "improved", "unchanged", "noisy",   "accepted", "over-budget",
    "creep",      "new",       "missing",  "invalid",   "ungated", "unsure",   "within-budget",
    "incomplete", "redefined"};

// A later release may have added values.
template <typename Enum, size_t N>
std::string_view NameIn(const std::array<std::string_view, N>& names, Enum value) {
  return static_cast<size_t>(value) < N ? names[static_cast<size_t>(value)] : "unknown";
}

template <typename Enum, size_t N>
std::optional<Enum> FindIn(const std::array<std::string_view, N>& names, std::string_view word) {
  const auto found = std::find(names.begin(), names.end(), Lower(Trim(word)));
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view Name(Status status) { return NameIn(kStatuses, status); }
std::string_view Name(Role role) { return NameIn(kRoles, role); }
std::string_view Name(Better better) { return NameIn(kDirections, better); }
std::string_view Name(Grade grade) { return NameIn(kGrades, grade); }
std::string_view Name(Finding finding) { return NameIn(kFindings, finding); }

std::string_view Verdict::FindingWord() const {
  return finding == Finding::kUnknown ? unknown_finding : Name(finding);
}

void Verdict::SetFinding(std::string_view word) {
  finding = FindIn<Finding>(kFindings, word).value_or(Finding::kUnknown);
  unknown_finding = finding == Finding::kUnknown ? word : "";
}

std::optional<Status> ParseStatus(std::string_view word) {
  const std::string lower = Lower(Trim(word));
  if (lower == "ok" || lower == "pass" || lower == "passed") return Status::kSuccess;
  if (lower == "failed" || lower == "failure" || lower == "error") return Status::kFail;
  if (lower == "skipped") return Status::kSkip;
  return FindIn<Status>(kStatuses, word);
}

std::optional<Role> ParseRole(std::string_view word) { return FindIn<Role>(kRoles, word); }
std::optional<Better> ParseBetter(std::string_view word) {
  return FindIn<Better>(kDirections, word);
}
std::optional<Grade> ParseGrade(std::string_view word) { return FindIn<Grade>(kGrades, word); }

bool Result::IsMarker() const { return test.starts_with(subunit::kMarkerPrefix); }

bool Result::IsError() const {
  return test.starts_with(kErrorPrefix) || (IsMarker() && status != Status::kSuccess);
}

bool Result::IsTest() const { return !IsMarker() && !IsError() && status != Status::kExists; }

bool Result::IsForeign() const {
  return metrics.empty() && run.empty() && labels.empty() && parts.empty() && !scope &&
         suite.empty() && origin.empty() && role == Role::kCandidate &&
         status != Status::kMissing && round.empty() && former_test.empty() && doubts.empty() &&
         overall.empty() && profiles.empty() && !explanation && unknown_fields.empty();
}

Grade Result::WorstGrade() const {
  Grade worst = MeasurementFailed() ? Grade::kFail : Grade::kPass;
  for (const Metric& metric : metrics) {
    if (metric.verdict) worst = std::max(worst, std::min(metric.verdict->grade, Grade::kFail));
  }
  for (const Doubt& doubt : doubts) {
    if (doubt.is_warning) worst = std::max(worst, Grade::kWarn);
  }
  return worst;
}

const Metric* Result::FindMetric(std::string_view name) const {
  for (const Metric& metric : metrics) {
    if (metric.name == name) return &metric;
  }
  return nullptr;
}

std::string TestId(std::string_view name, const std::vector<Label>& parameters) {
  std::string id(name);
  for (const Label& parameter : parameters) {
    id += &parameter == parameters.data() ? '(' : ',';
    id.append(parameter.key).append("=").append(parameter.value);
  }
  return parameters.empty() ? id : id + ')';
}

ParsedTestId ParseTestId(std::string_view id) {
  const size_t open = id.find('(');
  if (open == id.npos || !id.ends_with(')')) return {std::string(id)};
  ParsedTestId parsed{std::string(id.substr(0, open))};
  for (const std::string_view piece : Split(id.substr(open + 1, id.size() - open - 2), ',')) {
    if (const size_t equals = piece.find('='); equals != piece.npos) {
      parsed.parameters.push_back(
          {std::string(piece.substr(0, equals)), std::string(piece.substr(equals + 1))});
    } else if (!parsed.parameters.empty()) {
      parsed.parameters.back().value.append(",").append(piece);  // a comma within a value
    } else {
      break;
    }
  }
  return parsed.parameters.empty() ? ParsedTestId{std::string(id)} : parsed;
}

Result ErrorTest(std::string_view message) {
  return {.test = fmt::format("{}{})", kErrorPrefix, ProgramName()),
          .status = Status::kFail,
          .reason = std::string(message)};
}

std::string NewMarkerId() {
  return fmt::format("{}{},{})", subunit::kMarkerPrefix, ProgramName(), RandomId());
}

void AttachText(Result& result, std::string name, std::string_view text) {
  result.envelope.attachments.push_back(
      {std::move(name), std::string(subunit::kTextMimeType), ValidUtf8(text)});
}

std::string FailureText(const Result& result) {
  std::string text = result.reason;
  for (const subunit::Attachment& attachment : result.envelope.attachments) {
    if (!attachment.mime_type.starts_with("text/") || Trim(attachment.bytes).empty()) continue;
    if (!text.empty()) text += text.ends_with('\n') ? "" : "\n";
    if (!text.empty()) text += attachment.name + ":\n";
    text += ValidUtf8(attachment.bytes);
  }
  return text;
}

}  // namespace perfstream
