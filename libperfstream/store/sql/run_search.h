// Finds the rows that a HistoryQuery is about, in a time that depends on how many they are.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/order.h"
#include "store/sql/connection.h"

namespace perfstream::sql {

// A row of the table `runs`.
struct RunRow {
  int64_t id = 0;
  std::string suite;
  std::string name;
  std::string commit;
  std::string commit_or_time;
  Position position;
  int64_t arrival = 0;
  std::string encoded_labels;
  std::string markers;
};

struct FoundRuns {
  std::vector<RunRow> runs;  // oldest first
  // " AND test IN (...)", or nothing if every test is wanted.
  std::string tests;
  // A further condition on their measurements, where one repetition of a run is wanted.
  std::string repetition;
};

FoundRuns FindRuns(Connection& db, const HistoryQuery& query);

using RunSpan = std::span<const RunRow>;
// Visits the runs in pieces whose ids ascend, so that ORDER BY run keeps their order.
void ForEachPiece(RunSpan runs, const std::function<void(RunSpan, const std::string& ids)>& visit);

}  // namespace perfstream::sql
