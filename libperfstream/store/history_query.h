// Which of a store's results are wanted.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/labels.h"

namespace perfstream {

// A result must pass every member. The defaults pass everything.
struct HistoryQuery {
  enum class PullRequests { kAlso, kNone, kOnly, kNewestPush };
  enum class Commit { kEither, kWith, kWithout };

  std::vector<std::string> tests;  // globs
  std::vector<Label> labels;       // as in a Selection, but only an empty value matches absence
  std::string run;                 // also its repetitions, RUN.1 and so on
  // Newest first. This order then replaces the store's own.
  std::vector<std::string> commits;
  std::optional<double> since;  // measured at or after
  std::optional<double> until;  // measured before
  PullRequests pull_requests = PullRequests::kAlso;
  Commit commit = Commit::kEither;
  // Unless 0, only so many of the latest commits of each suite on each machine. Results without a
  // commit are counted apart, by their times.
  int64_t last = 0;
  bool machines_together = false;  // in that count
  // Several times quicker, and enough for a SeriesBuilder: a metric has its median for its only
  // sample, and a verdict its grade and finding. Reasons and attachments are left out.
  bool brief = false;
};

// As a URL's query or a form's body, such as "test=blur%2A&label=host%3Dmac-1&last=50".
std::string EncodeHistoryQuery(const HistoryQuery& query);
// Throws RequestError at a name or a value that it does not know.
HistoryQuery DecodeHistoryQuery(std::string_view text);

}  // namespace perfstream
