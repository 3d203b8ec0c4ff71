#include "formats/tools/junit.h"

#include <set>

#include "base/number.h"
#include "base/text.h"
#include "formats/common/common.h"
#include "formats/common/local_number.h"
#include "formats/common/time_label.h"
#include "formats/common/xml.h"

namespace perfstream {
namespace {

class JunitReader {
 public:
  JunitReader(const XmlDocument& document, ResultSink& sink, MetricDefaults& defaults)
      : document_(document), sink_(sink), defaults_(defaults) {}

  void ReadSuite(pugi::xml_node suite, Labels labels) {
    const std::string name = suite.attribute("name").value();
    const std::string host = suite.attribute("hostname").value();
    const std::string time =
        ToolTimeLabel(suite.attribute("timestamp").value(), name, sink_.doubts());
    if (!host.empty() && host != "localhost") labels = labels.With("host", host);
    if (!time.empty()) labels = labels.With("time", time);
    const Labels named = labels.With("junit_suite", name);
    for (const pugi::xml_node child : suite) {
      const std::string_view tag = child.name();
      if (tag == "testsuite" || tag == "testsuites") {
        ReadSuite(child, labels);
      } else if (tag == "testcase") {
        // Suites can hold tests of one name, as when each is for another browser.
        Add(ReadCase(child, name == child.attribute("classname").value() ? labels : named));
      } else if (tag == "error" || tag == "failure") {
        Result result{.test = name.empty() ? "testsuite" : name, .labels = labels};
        SetOutcome(child, Status::kFail, result);
        Add(std::move(result));
      }
    }
  }

 private:
  void Add(Result result) {
    const uint64_t run = runs_.Next(result.test);
    sink_.Add(std::move(result), run);
  }

  Result ReadCase(pugi::xml_node test, const Labels& labels) {
    const std::string name = test.attribute("name").value();
    const std::string group = test.attribute("classname").value();
    if (name.empty() && group.empty()) throw document_.ErrorAt(test, "a testcase has no name");
    const bool one_name = name.empty() || group.empty() || name == group;
    Result result{.test = one_name ? std::max(name, group) : group + "." + name, .labels = labels};
    ReadStatus(test, result);
    ReadProperties(test, result);
    const std::string_view time = Trim(test.attribute("time").value());
    if (!time.empty()) AddWallTime(result, Number(test, "time", time));
    return result;
  }

  static void SetOutcome(pugi::xml_node element, Status status, Result& result) {
    const std::string_view message = Trim(element.attribute("message").value());
    const std::string text = TextOf(element);
    result.status = status;
    result.reason = message.substr(0, message.find('\n'));
    Explain(result, Trim(text).empty() ? message : text);
  }

  static void ReadStatus(pugi::xml_node test, Result& result) {
    const std::string status = Lower(test.attribute("status").value());
    const pugi::xml_node skipped = test.child("skipped");
    const pugi::xml_node failure = test.child(test.child("failure") ? "failure" : "error");
    if (failure || status.starts_with("fail") || status == "error") {
      SetOutcome(failure, Status::kFail, result);
      if (result.reason.empty()) {
        result.reason = "failed";
        Explain(result, TextOf(test.child("system-out")));
      }
    } else if (skipped) {
      // CTest writes a test that could not start, which it counts as failed, as skipped too.
      const std::string_view message = skipped.attribute("message").value();
      const bool broken =
          status == "notrun" &&
          (message.starts_with("Unable to find") || message.starts_with("Required Files") ||
           message.starts_with("Fixture dependency") || message.starts_with("Failed to"));
      SetOutcome(skipped, broken ? Status::kFail : Status::kSkip, result);
    } else if (status == "notrun" || status == "disabled" || status == "skipped") {
      result.status = Status::kSkip;
      result.reason = "disabled";
    }
    if (result.status == Status::kSkip && result.reason.empty()) result.reason = "skipped";
  }

  void ReadProperties(pugi::xml_node test, Result& result) {
    static const std::set<std::string_view> kStandard = {
        "name",   "classname", "time",       "file",        "line",      "status",
        "result", "timestamp", "type_param", "value_param", "assertions"};
    RecordedFigures recorded("junit_", defaults_);
    const auto record = [&](pugi::xml_node at, const std::string& name, std::string_view text) {
      if (name.empty()) throw document_.ErrorAt(at, "a property has no name");
      const LocalNumber local = ReadLocalNumber(text);
      if (ParseNumber(text) || (local.unit.empty() && (local.with_point || local.with_comma))) {
        recorded.AddMeasurement(name, Number(at, name, text));
      } else {
        recorded.AddText(name, text);
      }
    };
    for (const pugi::xml_node property : test.child("properties").children("property")) {
      const pugi::xml_attribute value = property.attribute("value");
      record(property, property.attribute("name").value(),
             value ? value.value() : TextOf(property));
    }
    // GoogleTest before 1.8.1, known by its `status`, wrote properties as attributes.
    for (const pugi::xml_attribute attribute : test.attributes()) {
      if (test.attribute("status") && !kStandard.contains(attribute.name())) {
        record(test, attribute.name(), attribute.value());
      }
    }
    recorded.MoveTo(result);
  }

  // Java's tools write numbers by locale: 1,234.5 or 0,012.
  double Number(pugi::xml_node at, std::string_view name, std::string_view text) const {
    if (const std::optional<double> plain = ParseNumber(text)) return *plain;
    const LocalNumber local = ReadLocalNumber(text);
    const std::optional<double> number = local.With(DecimalMark::kUnknown);
    if (number && local.unit.empty()) return *number;
    throw document_.ErrorAt(
        at, fmt::format("{} should be a number, not {}{}", Quote(name), Quote(text),
                        local.IsAmbiguous() ? ", whose comma may mark thousands or decimals" : ""));
  }

  const XmlDocument& document_;
  ResultSink& sink_;
  MetricDefaults& defaults_;
  RunCounter runs_;
};

}  // namespace

void ReadJunit(Input& input, ResultSink& sink, MetricDefaults& defaults) {
  const XmlDocument document(input, "testsuite");
  document.ThrowIfDamaged();
  JunitReader(document, sink, defaults).ReadSuite(document.top(), {});
}

}  // namespace perfstream
