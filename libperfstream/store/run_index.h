// The ids of runs and of their tracks, which it makes as they are needed.
#pragma once

#include <unordered_map>

#include "store/connection.h"

namespace perfstream::sql {

class RunIndex {
 public:
  struct Run {
    int64_t id = 0;
    int64_t identity = 0;
  };

  explicit RunIndex(Connection& db) : db_(db), tracks_(db, "tracks"), runs_(db, "runs") {}

  int64_t next_id() const { return runs_.next_id(); }
  void AddMarker(const Result& marker) { markers_.push_back(marker); }

  Run RunOf(const Result& result, std::string_view base);

 private:
  Run Insert(int64_t hash);
  int64_t Track();

  // Those that may be this run's, with each scope once.
  std::string Markers() const;

  Connection& db_;
  NumberedTable tracks_;
  NumberedTable runs_;
  std::vector<Result> markers_;
  std::unordered_map<int64_t, Run> known_;
  // Of the latest result.
  std::string name_;
  std::string suite_;
  Labels labels_;
  Run latest_;
};

}  // namespace perfstream::sql
