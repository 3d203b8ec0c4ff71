#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "model/parts.h"
#include "model/selection.h"

using namespace perfstream;

namespace {

// A test that failed or was skipped stays whatever its metrics, since it might have had any.
bool Narrow(const Selection& selection, Result& result) {
  if (!Selects(selection, result)) return false;
  if (selection.metrics.empty()) return true;
  std::erase_if(result.metrics,
                [&](const Metric& metric) { return !SelectsMetric(selection, metric.name); });
  return !result.metrics.empty() ||
         (result.status != Status::kSuccess && result.status != Status::kMissing);
}

std::string Describe(const Selection& selection) {
  std::vector<std::string> terms;
  for (const std::string& glob : selection.tests) terms.push_back("--test " + Quote(glob));
  for (const std::string& glob : selection.metrics) terms.push_back("--metric " + Quote(glob));
  for (const Label& label : selection.labels)
    terms.push_back("--label " + Quote(label.key + "=" + label.value));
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
  command.Option("test", "GLOB", selection.tests, "keep these tests");
  command.Option("metric", "GLOB", selection.metrics, "keep these metrics");
  command.Option("label", "KEY=VALUE", selection.labels, "keep results with this label");

  return command.RunFilter([&](ResultReader& in, ResultWriter& out) {
    // The producers' scopes shrink, so that what is left out here is not missing later.
    bool scoped = false;
    for (Result result; in.Next(result);) {
      if (result.scope) {
        auto narrowed = std::make_shared<Scope>(*result.scope);
        narrowed->selections.push_back(selection);
        result.scope = std::move(narrowed);
        scoped = true;
      }
      if (result.IsMarker() || result.IsError() ||
          EditParts(result, [&](Result& part) { return Narrow(selection, part); })) {
        out.Write(result);
      }
    }
    if (!scoped) out.SetScope({.selections = {selection}});
    if (out.outcome().tests == 0 && in.outcome().tests > 0) {
      throw Error("no result matches {}", Describe(selection));
    }
  });
}
