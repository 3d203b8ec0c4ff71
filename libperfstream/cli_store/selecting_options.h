// The options by which perfstream-history and perfstream-remove name a store and select its
// results.
#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "store/common/history_query.h"

namespace perfstream {

class SelectingOptions {
 public:
  explicit SelectingOptions(Command& command);

  // The rest is for when the command line has been parsed.
  const std::string& db() const { return db_; }
  bool empty() const;
  HistoryQuery Query() const;

 private:
  std::string db_;
  std::vector<std::string> tests_;
  std::vector<Label> labels_;
  std::vector<std::string> branches_;
  std::optional<std::string> run_;
  std::optional<std::string> since_;
  std::optional<std::string> until_;
};

}  // namespace perfstream
