// What both databases share in running a user's SQL.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/common/store.h"

namespace perfstream::sql {

constexpr size_t kMaxSqlBytes = 100'000;

// Gathers an answer within the limits.
class AnswerBuilder {
 public:
  explicit AnswerBuilder(const SqlLimits& limits) : limits_(limits) {}

  void AddColumn(std::string_view title);
  // False if there is no room for another.
  bool StartRow();
  void AddNull();
  void AddText(std::string_view text);
  void AddNumber(std::string text);
  void AddReal(double value);

  SqlAnswer Finish() { return std::move(answer_); }

 private:
  void Add(SqlCell cell);

  SqlLimits limits_;
  SqlAnswer answer_;
  size_t bytes_ = 0;
};

RequestError TookTooLong(const SqlLimits& limits);
RequestError NotOnlyReading();
RequestError SeveralStatements();
RequestError NoStatement();

}  // namespace perfstream::sql
