// The options by which perfstream-history and perfstream-remove select results.
#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "store/history_query.h"

namespace perfstream {

void AddDbOption(Command& command, std::string& db);

class SelectingOptions {
 public:
  explicit SelectingOptions(Command& command);

  // Once the command line has been parsed.
  bool empty() const;
  HistoryQuery Query() const;

 private:
  std::vector<std::string> tests_;
  std::vector<Label> labels_;
  std::vector<std::string> branches_;
  std::optional<std::string> run_;
  std::optional<std::string> since_;
  std::optional<std::string> until_;
};

}  // namespace perfstream
