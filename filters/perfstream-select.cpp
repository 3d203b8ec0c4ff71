#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "model/parts.h"
#include "model/selection.h"

using namespace perfstream;

namespace {

// A test that failed or was skipped stays whatever its metrics, since it might have had any.
bool Narrow(const Selector& selector, Result& result) {
  if (!selector.Selects(result)) return false;
  if (selector.SelectsEveryMetric()) return true;
  std::erase_if(result.metrics,
                [&](const Metric& metric) { return !selector.SelectsMetric(metric.name); });
  return !result.metrics.empty() ||
         (result.status != Status::kSuccess && result.status != Status::kMissing);
}

std::string Describe(const Selection& selection, const std::vector<std::string>& verdicts) {
  std::vector<std::string> terms;
  for (const std::string& glob : selection.tests) terms.push_back("--test " + Quote(glob));
  for (const std::string& glob : selection.metrics) terms.push_back("--metric " + Quote(glob));
  for (const Label& label : selection.labels)
    terms.push_back("--label " + Quote(label.key + "=" + label.value));
  for (const std::string& word : verdicts) terms.push_back("--verdict " + word);
  return Join(terms, " ");
}

}  // namespace

int main(int argc, char** argv) {
  Command command(
      {.name = "perfstream-select",
       .summary = "Keep some of a stream's results",
       .example = "perfstream-select --test 'glmark2.build*' --label device=n4 run.subunit"},
      argc, argv);
  Selection selection;
  std::vector<std::string> verdicts;
  command.Option("test", "GLOB", selection.tests, "keep these tests");
  command.Option("metric", "GLOB", selection.metrics, "keep these metrics");
  command.Option("label", "KEY=VALUE", selection.labels, "keep results with this label");
  command.Option("verdict", "WORD", verdicts,
                 "keep tests with this verdict or finding, such as fail or unsure");

  return command.RunFilter([&](ResultReader& in, ResultWriter& out) {
    const Selector selector(selection);
    const VerdictSelector by_verdict(verdicts);
    // The producers' scopes shrink, so that what is left out here is not missing later. Which tests
    // have a verdict is known only at the end, so the markers wait until then.
    std::vector<Result> markers;
    std::set<std::string> kept;
    std::vector<Selection> selections{selection};
    const auto narrow_markers = [&] {
      for (Result& marker : markers) {
        Scope scope = *marker.scope;
        scope.selections.insert(scope.selections.end(), selections.begin(), selections.end());
        marker.scope = std::make_shared<const Scope>(std::move(scope));
        out.Write(marker);
      }
      markers.clear();
    };
    bool scoped = false;
    for (Result result; in.Next(result);) {
      if (result.scope) {
        scoped = true;
        markers.push_back(result);
        if (verdicts.empty()) narrow_markers();
      } else if (result.IsMarker() || result.IsError()) {
        out.Write(result);
      } else if (EditParts(result, [&](Result& part) { return Narrow(selector, part); }) &&
                 by_verdict.Selects(result)) {
        if (!verdicts.empty()) kept.insert(GlobEscape(result.test));
        out.Write(result);
      }
    }
    if (!verdicts.empty()) selections.push_back({.tests = {kept.begin(), kept.end()}});
    narrow_markers();
    if (!scoped) out.SetScope({.selections = selections});
    if (out.outcome().tests == 0 && in.outcome().tests > 0) {
      throw Error("no result matches {}", Describe(selection, verdicts));
    }
  });
}
