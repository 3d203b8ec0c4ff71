#include "cli_store/selecting_options.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/number.h"
#include "base/text.h"

namespace perfstream {
namespace {

std::optional<double> TimeOption(std::string_view option, const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  if (const std::optional<double> time = ParseTime(*text)) return time;
  const std::optional<int64_t> days =
      text->ends_with('d') ? ParseInteger(text->substr(0, text->size() - 1)) : std::nullopt;
  if (days && *days >= 0) return Now() - static_cast<double>(*days) * 86400;
  throw Error("--{} takes a date such as 2026-05-10, or days ago such as 30d, not {}", option,
              Quote(*text));
}

}  // namespace

SelectingOptions::SelectingOptions(Command& command) {
  command.Option("db", "DB", db_, "a file, postgresql:// or http:// URL (default $PERFSTREAM_DB)");
  command.Option("test", "GLOB", tests_, "only these tests");
  command.Option("label", "KEY=VALUE", labels_, "only results with this label");
  command.Option("branch", "NAME", branches_, "only this branch, without pull requests");
  command.Option("run", "ID", run_, "only this run and its repetitions");
  command.Option("since", "DATE", since_, "measured then or later: a date, or days ago as in 30d");
  command.Option("until", "DATE", until_, "measured before then");
}

bool SelectingOptions::empty() const {
  return tests_.empty() && labels_.empty() && branches_.empty() && !run_ && !since_ && !until_;
}

HistoryQuery SelectingOptions::Query() const {
  // An unset shell variable must not select everything.
  if (run_ && run_->empty()) throw Error("--run takes the id of a run, but is empty");
  if (std::ranges::count(branches_, "") > 0) throw Error("--branch takes a name, but is empty");
  HistoryQuery query{.tests = tests_,
                     .labels = labels_,
                     .run = run_.value_or(""),
                     .since = TimeOption("since", since_),
                     .until = TimeOption("until", until_)};
  for (const std::string& branch : branches_) {
    query.labels.push_back({std::string(label::kBranch), branch});
    query.pull_requests = HistoryQuery::PullRequests::kNone;
  }
  for (const Label& wanted : labels_) {
    if (wanted.key == label::kPr && !wanted.value.empty()) {
      query.pull_requests = HistoryQuery::PullRequests::kOnly;
    }
  }
  return query;
}

}  // namespace perfstream
