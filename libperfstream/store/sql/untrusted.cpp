#include "store/sql/untrusted.h"

#include <algorithm>
#include <cmath>

#include "base/number.h"
#include "base/utf8.h"

namespace perfstream::sql {

void AnswerBuilder::AddColumn(std::string_view title) {
  // PostgreSQL calls every count "count", and JSON would keep only one.
  std::vector<std::string>& columns = answer_.columns;
  std::string name = ValidUtf8(title);
  if (std::ranges::count(columns, name) > 0) {
    name += fmt::format("_{}", columns.size() + 1);
  }
  columns.push_back(std::move(name));
}

bool AnswerBuilder::StartRow() {
  answer_.truncated = answer_.rows.size() >= limits_.rows;
  if (!answer_.truncated) answer_.rows.emplace_back().reserve(answer_.columns.size());
  return !answer_.truncated;
}

void AnswerBuilder::AddNull() { Add({"", SqlCell::kNull}); }

void AnswerBuilder::AddText(std::string_view text) { Add({ValidUtf8(text)}); }

void AnswerBuilder::AddNumber(std::string text) { Add({std::move(text), SqlCell::kNumber}); }

void AnswerBuilder::AddReal(double value) {
  std::isfinite(value) ? AddNumber(FormatExact(value)) : AddNull();
}

void AnswerBuilder::Add(SqlCell cell) {
  bytes_ += sizeof cell + cell.text.size();
  if (bytes_ > limits_.bytes) {
    throw RequestError("the answer is larger than the limit of {} MiB", limits_.bytes >> 20);
  }
  answer_.rows.back().push_back(std::move(cell));
}

RequestError TookTooLong(const SqlLimits& limits) {
  return RequestError("the query ran past the time limit of {} s", limits.seconds);
}

RequestError NotOnlyReading() {
  return RequestError("queries are read-only: only a SELECT on the store is allowed");
}

RequestError SeveralStatements() { return RequestError("give one statement, not several"); }

RequestError NoStatement() { return RequestError("the query is empty"); }

}  // namespace perfstream::sql
