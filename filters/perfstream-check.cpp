#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "baseline/stream/compare.h"
#include "baseline/stream/from_store.h"
#include "baseline/stream/policy_history.h"
#include "cli/command.h"
#include "model/merge.h"

using namespace perfstream;

namespace {

struct Overrides {
  std::optional<double> warn;
  std::optional<double> fail;
  std::optional<Grade> missing;

  void ApplyTo(Limits& limits) const {
    limits.warn = warn.value_or(limits.warn);
    limits.fail = fail.value_or(limits.fail);
    if (limits.warn < 0 || limits.fail < 0) throw Error("--warn and --fail must not be negative");
    if (warn && limits.warn > limits.fail)
      throw Error("--warn must not be more than --fail, {}", limits.fail);
    limits.missing = missing.value_or(limits.missing);
  }
};

}  // namespace

int main(int argc, char** argv) {
  Command command(
      {.name = "perfstream-check",
       .summary = "Compare a run with its baseline, and give each metric a verdict",
       .example = "perfstream-check --baseline main.subunit run.subunit | perfstream-table"},
      argc, argv);
  std::vector<std::string> files;
  StoreRequest store;
  Overrides overrides;
  CheckOptions options;
  command.Option("baseline", "FILE", files, "the stream to compare with");
  command.Option("db", "DB", store.db, "compare with stored history (default $PERFSTREAM_DB)");
  command.Choice("against", "base|latest", store.against,
                 "with --db: the merge base (default) or the latest run");
  command.Option("policy", "FILE", store.policy_file, "limits and exceptions, in TOML");
  command.Option("warn", "PCT", overrides.warn, "warn when more than this much worse (default 0)");
  command.Option("fail", "PCT", overrides.fail, "fail when more than this much worse (default 5)");
  command.Choice("missing", "pass|warn|fail", overrides.missing,
                 "the verdict on a missing test (default fail)");
  command.Flag("allow-no-baseline", options.allow_no_baseline,
               "pass even if nothing could be compared");
  command.Flag("allow-absent-shards", options.allow_absent_shards,
               "do not warn of shards that the input lacks");
  command.AddStatusOptions();
  command.AddUnsureStatusOption();

  return command.RunFilter([&](ResultReader& in, ResultWriter& out) {
    if (!files.empty() && !(store.db.empty() && store.against.empty())) {
      throw Error("--baseline goes with neither --db nor --against");
    }
    if (!store.policy_file.empty()) {
      options.policy = Policy::Load(store.policy_file);
      options.policy_file = store.policy_file;
      options.policy_at = PolicyHistory(store.policy_file);
    }
    overrides.ApplyTo(options.policy.defaults);

    std::vector<Result> run = ReadMerged(in);
    const bool stored = BaselineIsStored(run, store);
    StreamBaseline baseline(options.policy);
    if (!files.empty()) {
      ResultReader saved = OpenStreams(files);
      for (Result result; saved.Next(result);) baseline.Add(result);
    } else if (stored) {
      Result marker{.test = NewMarkerId(), .doubts = AddStoredBaseline(run, store, baseline)};
      for (Doubt& doubt : marker.doubts) doubt.from_gate = true;
      if (!marker.doubts.empty()) out.Write(marker);
    }
    const Checked checked = files.empty() && !stored
                                ? CheckAgainst(std::move(run), {}, options)
                                : CheckAgainst(std::move(run), baseline, options);
    for (Doubt doubt : checked.doubts.all()) {
      doubt.from_gate = true;
      command.doubts().Add(std::move(doubt));
    }
    out.SetOverall(checked.overall);
    // Failures last, because stestr remembers only the last result of an id.
    for (const bool failed : {false, true}) {
      for (const Result& result : checked.results) {
        if ((result.WorstGrade() == Grade::kFail) == failed) out.Write(result);
      }
    }
    if (!checked.problem.empty()) throw Error("{}", checked.problem);
  });
}
