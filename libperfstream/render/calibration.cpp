#include "render/calibration.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "config/toml.h"
#include "history/calibrate.h"
#include "history/replay.h"
#include "policy/writing.h"
#include "render/changes_table.h"

namespace perfstream {
namespace {

using Advice = Calibration::Advice;

struct Way {
  ReplayAgainst against;
  std::string_view option;  // Of perfstream-check.
};
constexpr std::array<Way, 2> kWays = {
    {{ReplayAgainst::kPrevious, "--baseline"}, {ReplayAgainst::kHistory, "--db"}}};

std::string Outcome(const Replay& replay, const Way& way) {
  return fmt::format("with check {}: {} of {} blocked ({} at no step), {} more warned", way.option,
                     replay.blocked.size(), Count(replay.merges, "merge"), replay.FalseAlarms(),
                     replay.warned);
}

// Quoted, so that no name can leave its comment.
std::string NameOf(const Series& series) {
  const std::string labels = series.labels.empty() ? "" : " on " + series.labels.ToString();
  return TomlString(fmt::format("{} {}{}", series.test, series.metric, labels));
}

std::string ReplayComments(std::span<const Series> series, std::span<const Calibration> all,
                           const Policy& existing) {
  if (std::ranges::none_of(series, [](const Series& one) { return one.points.size() > 1; }))
    return "";
  std::string text =
      "#\n# Replayed over the same history. A block at no step is probably a false alarm.\n";
  for (const auto& [name, policy] : {std::pair("The defaults", PolicyFor({}, existing)),
                                     std::pair("This policy", PolicyFor(all, existing))}) {
    for (const Way& way : kWays) {
      text +=
          fmt::format("#   {} {}\n", name, Outcome(ReplayPolicy(series, policy, way.against), way));
    }
  }
  return text;
}

std::string ListOf(std::span<const Calibration> all, Advice advice, std::string_view title) {
  std::string names;
  for (const Calibration& one : all) {
    if (one.advice == advice) names += fmt::format("#   {}\n", NameOf(*one.series));
  }
  return names.empty() ? "" : fmt::format("#\n# {}\n{}", title, names);
}

std::string RuleText(const Calibration& calibration) {
  std::string text = fmt::format("\n# Noise {}% from {}. ", FormatRounded(calibration.noise, 2),
                                 calibration.between_runs ? "run to run" : "commit to commit");
  text += fmt::format("{} smallest drop that it can catch is about {:.0f}%.\n",
                      calibration.advice == Advice::kTooNoisy          ? "Too noisy to gate: the"
                      : calibration.advice == Advice::kGateWithRepeats ? "In three runs, the"
                                                                       : "The",
                      calibration.smallest_drop);
  const Policy::Rule rule = RuleFor(calibration);
  const Series& series = *calibration.series;
  text += PolicyEntry("rule", series.test, series.metric, series.labels);
  if (series.statistic.kind != Statistic::kMedian) {
    text += fmt::format("statistic = {}\n", TomlString(series.statistic.Name()));
  }
  if (!rule.warn || !rule.fail) return text + "gate = false\n";
  return text +
         fmt::format("warn = {}\nfail = {}\n", FormatExact(*rule.warn), FormatExact(*rule.fail));
}

std::string ListLine(std::string_view key, std::vector<std::string> texts) {
  for (std::string& text : texts) text = TomlString(text);
  return fmt::format("{} = [{}]\n", key, Join(texts, ", "));
}

// The entries that say which results form a series.
std::string IdentityText(const Policy& policy) {
  std::string text;
  if (policy.machine.match) text += ListLine("match", *policy.machine.match);
  if (!policy.repository.aliases.empty())
    text += ListLine("repositories", policy.repository.aliases);
  std::map<size_t, std::string> renames;
  for (const auto& [from, rename] : policy.renames) {
    renames[rename.number] =
        fmt::format("\n[[renamed]]\nfrom = {}\nto = {}\n", TomlString(from), TomlString(rename.to));
  }
  for (const auto& [number, entry] : renames) text += entry;
  return text;
}

Grid BlockedGrid(const Replay& replay) {
  Grid grid{.columns = {{"commit"},
                        {"failures", true, 1},
                        {"worst test"},
                        {"metric"},
                        {"labels", false, 2},
                        {"change", true},
                        {"at a step"},
                        {"finding"}}};
  for (const Blocked& blocked : replay.blocked) {
    grid.rows.push_back({{ShortPlace(*blocked.point)},
                         {std::to_string(blocked.failures)},
                         {blocked.series->test},
                         {blocked.series->metric},
                         {blocked.series->labels.ToString()},
                         {blocked.change == 0 ? "" : FormatChange(blocked.change)},
                         {.text = blocked.at_step ? "yes" : "no",
                          .tone = blocked.at_step ? Tone::kPlain : Tone::kWarning},
                         {std::string(Name(blocked.finding))}});
  }
  return grid;
}

}  // namespace

std::string ProposePolicy(std::span<const Series> series, const Policy& existing) {
  const std::vector<Calibration> all = Calibrate(series);
  const auto is_short = [](const Calibration& one) { return one.advice == Advice::kTooShort; };
  if (std::ranges::all_of(all, is_short)) {
    throw Error("too little history: no gated series has 8 commits, or 8 runs of one commit");
  }
  std::string text = fmt::format(
      "# Proposed by perfstream-calibrate from {} series. See perfstream-policy(5).\n", all.size());
  text += ReplayComments(series, all, existing);
  text += ListOf(all, Advice::kGateWithRepeats,
                 "Too noisy for one run against one. Use check --db, and run again when unsure:");
  text += ListOf(all, Advice::kTooNoisy,
                 "Too noisy to gate. Give these more runs or a quieter machine:");
  text += ListOf(all, Advice::kTooShort, "Too few measurements, so the defaults apply:");
  text += fmt::format("\nwarn = {}\nfail = {}\n", Limits().warn, Limits().fail);
  text += IdentityText(existing);
  for (const Calibration& one : all) {
    if (!is_short(one)) text += RuleText(one);
  }
  return text;
}

std::string RenderReplay(std::span<const Series> series, const Policy& policy,
                         const Screen& screen) {
  std::vector<std::string> parts;
  for (const Way& way : kWays) {
    const Replay replay = ReplayPolicy(series, policy, way.against);
    if (replay.merges == 0) throw Error("nothing to replay: no series has two commits");
    parts.push_back(fmt::format("Replayed {}.\n", Outcome(replay, way)));
    if (!replay.blocked.empty())
      parts.push_back(RenderGrid(BlockedGrid(replay), Format::kText, screen));
  }
  return Join(parts, "\n");
}

}  // namespace perfstream
