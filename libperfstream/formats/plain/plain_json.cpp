#include "formats/plain/plain_json.h"

#include <algorithm>
#include <cmath>

#include "base/encoding.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/common/resolution.h"
#include "formats/common/time_label.h"
#include "formats/plain/tool_json.h"

namespace perfstream {
namespace {

constexpr size_t kMaxNotes = 20;

template <typename T>
std::optional<T> Word(const Json& object, std::string_view key,
                      std::optional<T> (*parse)(std::string_view), std::string_view choices) {
  const Json* value = object.Find(key);
  if (!value) return std::nullopt;
  if (const std::optional<T> word = parse(value->String())) return word;
  throw value->ErrorHere(
      fmt::format("'{}' should be {}, not {}", key, choices, Quote(value->String())));
}

std::string RequiredName(const Json& object, std::string_view key) {
  const Json& name = object.At(key);
  if (Trim(name.String()).empty()) throw name.ErrorHere(Quote(key) + " is empty");
  if (name.String().find('\0') != std::string::npos) {
    throw name.ErrorHere(Quote(key) + " holds a NUL character");
  }
  return name.Text();
}

uint64_t UnsignedOrZero(const Json& object, std::string_view key) {
  const Json* value = object.Find(key);
  return value ? value->Unsigned() : 0;
}

std::vector<std::string> Strings(const Json& object, std::string_view key) {
  std::vector<std::string> strings;
  for (const Json& item : object.Items(key)) strings.emplace_back(item.String());
  return strings;
}

std::string Bytes(const Json& value) {
  if (std::optional<std::string> bytes = DecodeBase64(value.String())) return std::move(*bytes);
  throw value.ErrorHere("expected base64");
}

bool IsTrue(const Json& object, std::string_view key) {
  const Json* value = object.Find(key);
  return value && value->Boolean();
}

std::shared_ptr<const Explanation> ParseExplanation(const Json& object) {
  Explanation explanation{.unit = object.Text("unit"),
                          .baseline = object.Number("baseline").value_or(0),
                          .value = object.Number("value").value_or(0),
                          .notes = Strings(object, "notes")};
  if (const Json* stacks = object.Find("stacks")) explanation.stacks = Bytes(*stacks);
  for (const Json& cause : object.Items("causes")) {
    explanation.causes.push_back({.function = cause.At("function").Text(),
                                  .file = cause.Text("file"),
                                  .line = UnsignedOrZero(cause, "line"),
                                  .change = cause.At("change").Number(),
                                  .significant = IsTrue(cause, "significant"),
                                  .blamed = IsTrue(cause, "blamed"),
                                  .spent_in = cause.Text("spent_in"),
                                  .diff = Strings(cause, "diff"),
                                  .in_project = IsTrue(cause, "in_project")});
  }
  return std::make_shared<const Explanation>(std::move(explanation));
}

// Without the key, it is that of the finest value as it is written.
double ParseResolution(const Json& metric, std::string_view unit) {
  if (const Json* given = metric.Find("resolution")) {
    if (given->Number() >= 0 && std::isfinite(given->Number())) return given->Number();
    throw given->ErrorHere("'resolution' should be a number, not below 0");
  }
  double finest = 0;
  for (const Json& sample : metric.Items("samples")) {
    finest = FinerOf(finest, ResolutionOf(sample.Spelling(), unit));
  }
  for (const Json& figure : metric.Members("summary")) {
    if (figure.key() != "median" && figure.key() != "mean") continue;
    finest = FinerOf(finest, ResolutionOf(figure.Spelling(), unit));
  }
  return finest;
}

// As opposed to a program's own logging in JSON.
bool IsMeantAsResult(const Json& value) {
  return !value.IsObject() || std::ranges::any_of(value.Members(), [](const Json& member) {
    const std::string key = Lower(member.key());
    return key == "test" || key == "metrics" || key == "samples" || key == "status";
  });
}

}  // namespace

std::vector<std::string> PlainJson::Keys() { return {"test", "metrics", "samples"}; }

Result PlainJson::Parse(const Json& object) {
  CheckKeys(object,
            {"test", "status", "reason", "run", "ordinal", "suite", "origin", "role", "tags",
             "labels", "metrics", "round", "former_test", "profiles", "explanation"});
  Result result{
      .test = RequiredName(object, "test"),
      .status =
          Word(object, "status", ParseStatus, "success, fail or skip").value_or(Status::kSuccess),
      .reason = object.Text("reason"),
      .labels = ParseLabels(object, "labels"),
      .run = object.Text("run"),
      .ordinal = UnsignedOrZero(object, "ordinal"),
      .suite = object.Text("suite"),
      .origin = object.Text("origin"),
      .role = Word(object, "role", ParseRole, "candidate, baseline, history or reference")
                  .value_or(Role::kCandidate),
      .round = object.Text("round"),
      .former_test = object.Text("former_test")};
  result.envelope.tags = Strings(object, "tags");
  for (const Json& profile : object.Items("profiles")) result.profiles.push_back(Bytes(profile));
  if (const Json* why = object.Find("explanation")) result.explanation = ParseExplanation(*why);
  std::set<std::string> names;
  for (const Json& metric : object.Items("metrics")) {
    const std::string& name = result.metrics.emplace_back(ParseMetric(result.test, metric)).name;
    if (object.Items("metrics").size() > 1 && !names.insert(name).second) {
      throw metric.ErrorHere("a second metric named " + Quote(name));
    }
    const Metric& added = result.metrics.back();
    if (result.status == Status::kSuccess && !added.measured() && !added.verdict) {
      throw metric.ErrorHere(Quote(name) + " needs \"samples\": [NUMBER...] or a \"summary\"");
    }
  }
  if (!object.Has("status") && !object.Has("metrics")) {
    throw object.ErrorHere(Quote(result.test) + " has neither \"metrics\" nor a \"status\"");
  }
  for (const std::string_view key : {"error", "failed"}) {
    const Json* value = object.Find(key);
    if (!value || result.status != Status::kSuccess) continue;
    if (value->IsScalar() &&
        (value->Spelling().empty() || value->Spelling() == "false" || value->Spelling() == "0"))
      continue;
    doubts_.Warn(
        value
            ->ErrorHere(fmt::format("{} has the key {}, but only \"status\": \"fail\" fails a test",
                                    Quote(result.test), Quote(key)))
            .what());
  }
  // Else a run's results would all count as copies of its first.
  if (!result.run.empty() && !object.Has("ordinal")) result.ordinal = unnumbered_++;
  return result;
}

void PlainJson::Add(const Json& value, ResultSink& sink) {
  if (value.IsArray()) {
    for (const Json& item : value.Items()) sink.Add(Parse(item), sink.count());
  } else if (IsMeantAsResult(value)) {
    sink.Add(Parse(value), sink.count());
  } else if (value.Has("value") || value.Has("unit")) {
    doubts_.Warn(value.ErrorHere("skipping JSON that has a value but no \"test\"").what());
  } else {
    NoteOnce(value, "skipping JSON that has no \"test\"");
  }
}

Metric PlainJson::ParseMetric(const std::string& test, const Json& object) {
  CheckKeys(object,
            {"name", "unit", "better", "gated", "samples", "summary", "verdict", "resolution"});
  Metric metric = defaults_.Plain(test, RequiredName(object, "name"), object.Text("unit"),
                                  Word(object, "better", ParseBetter, "lower, higher or neither"));
  if (const Json* gated = object.Find("gated")) metric.gated = gated->Boolean();
  if (const Json* samples = object.Find("samples")) metric.samples = samples->Numbers();
  metric.resolution = ParseResolution(object, metric.unit);
  if (const Json* summary = object.Find("summary")) metric.summary = ParseSummary(*summary);
  if (const Json* verdict = object.Find("verdict")) metric.verdict = ParseVerdict(*verdict);
  return metric;
}

std::shared_ptr<const Summary> PlainJson::ParseSummary(const Json& object) {
  CheckKeys(object, {"n", "median", "mean", "min", "max", "stddev", "percentiles"});
  Summary summary{.n = UnsignedOrZero(object, "n"),
                  .median = object.Number("median"),
                  .mean = object.Number("mean"),
                  .min = object.Number("min"),
                  .max = object.Number("max"),
                  .stddev = object.Number("stddev")};
  for (const Json& percentile : object.Members("percentiles")) {
    const double rank = ParseNumber(percentile.key()).value_or(-1);
    if (!(rank >= 0 && rank <= 100)) {
      throw percentile.ErrorHere("a percentile is from 0 to 100, not " + Quote(percentile.key()));
    }
    summary.percentiles.push_back({rank, percentile.Number()});
  }
  return std::make_shared<Summary>(std::move(summary));
}

Labels PlainJson::ParseLabels(const Json& object, std::string_view key) {
  const std::span<const Json> members = object.Members(key);
  const auto same = [](const Json& member, const Label& label) {
    return member.key() == label.key && member.Spelling() == label.value;
  };
  if (std::ranges::equal(members, last_list_, same)) return last_labels_;
  std::vector<Label> list;
  list.reserve(members.size());
  for (const Json& label : members) list.push_back({std::string(label.key()), label.Text()});
  last_list_ = list;
  for (Label& label : list) {
    if (label.key.empty()) throw object.At(key).ErrorHere("a label has an empty key");
    if (LabelKey(label.key) != Lower(label.key)) label.key = LabelKey(label.key);
  }
  if (!list.empty()) object.At(key).RefuseRepeatedKeys();
  try {
    last_labels_ = Labels(std::move(list));
    // A verdict only quotes the baseline's labels, as an earlier release may have stored them.
    if (key == "labels") last_labels_ = WithValidTimes(last_labels_);
  } catch (const Error& error) {
    throw object.At(key).ErrorHere(error.what());
  }
  return last_labels_;
}

std::shared_ptr<const Verdict> PlainJson::ParseVerdict(const Json& object) {
  if (!object.Has("grade")) throw object.ErrorHere("a verdict needs a \"grade\"");
  auto verdict = std::make_shared<Verdict>(Verdict{
      .grade = Word(object, "grade", ParseGrade, "pass, warn or fail").value_or(Grade::kFail),
      .reason = object.Text("reason"),
      .baseline = object.Number("baseline"),
      .value = object.Number("value"),
      .statistic = object.Text("statistic"),
      .change = object.Number("change"),
      .low = object.Number("low"),
      .high = object.Number("high"),
      .baseline_runs = UnsignedOrZero(object, "baseline_runs"),
      .baseline_labels = ParseLabels(object, "baseline_labels"),
      .remedy = object.Text("remedy"),
      .accepted = Strings(object, "accepted"),
      .baseline_commits = UnsignedOrZero(object, "baseline_commits"),
      .unseen = object.Number("unseen"),
      .policy_file = object.Text("policy_file")});
  verdict->SetFinding(object.Text("finding"));
  return verdict;
}

void PlainJson::CheckKeys(const Json& object, std::initializer_list<std::string_view> known) {
  uint32_t seen = 0;
  for (const Json& member : object.Members()) {
    const auto* place = std::ranges::find(known, member.key());
    if (place != known.end()) {
      const uint32_t bit = 1U << (place - known.begin());
      if (seen & bit) throw member.ErrorHere(Quote(member.key()) + " is given twice");
      seen |= bit;
      continue;
    }
    const std::string message = "unknown key " + Quote(member.key());
    if (noted_.contains("ignoring the " + message)) continue;
    const std::string lower = Lower(member.key());
    for (const std::string_view key : known) {
      // In short words, a near miss is as likely another word: "host", "test".
      const bool near =
          lower[0] == key[0] && key.size() > 3 && !Suggestion(lower, {std::string(key)}).empty();
      if ((near || lower == key) && !object.Has(key)) {
        throw member.ErrorHere(fmt::format("{}; did you mean '{}'?", message, key));
      }
    }
    NoteOnce(member, "ignoring the " + message);
  }
}

void PlainJson::NoteOnce(const Json& value, const std::string& message) {
  if (noted_.size() < kMaxNotes && noted_.insert(message).second) {
    doubts_.Note(value.ErrorHere(message).what());
  }
}

void ReadPlainJson(Input& input, ResultSink& sink) {
  MetricDefaults defaults;
  PlainJson plain(sink.doubts(), defaults);
  ReadToolJson(input, {"benchmark", PlainJson::Keys()}, sink, [&](const Json& value) {
    plain.Add(value, sink);
    return true;
  });
  defaults.AddDoubts(sink.doubts());
}

}  // namespace perfstream
