#include "store/sql/inserter.h"

#include <algorithm>

#include "base/text.h"

namespace perfstream::sql {
namespace {

constexpr size_t kTestColumn = 2;
constexpr size_t kMaxPendingRows = 8'000;
constexpr size_t kMaxKeptBytes = 2 << 20;
constexpr size_t kRowsPerStatement = 100;

}  // namespace

void Inserter::Add(const std::vector<Value>& row) {
  pending_.reserve(kMaxPendingRows * kColumns);
  for (const Value& value : row) {
    Value& own = pending_.emplace_back(value);
    if (auto* text = std::get_if<std::string_view>(&own)) *text = Kept(*text);
    if (auto* blob = std::get_if<Blob>(&own)) blob->bytes = Kept(blob->bytes);
  }
  if (pending_.size() == kMaxPendingRows * kColumns || kept_bytes_ > kMaxKeptBytes) Flush();
}

void Inserter::Flush() {
  // Test by test, as the indexes have them, so that their pages stay in the processor's cache.
  std::vector<std::pair<int64_t, const Value*>> order;
  for (size_t at = 0; at < pending_.size(); at += kColumns) {
    order.emplace_back(std::get<int64_t>(pending_[at + kTestColumn]), &pending_[at]);
  }
  std::ranges::sort(order);
  std::vector<Value> rows;
  for (const auto& [test, row] : order) {
    rows.insert(rows.end(), row, row + kColumns);
    if (rows.size() < kRowsPerStatement * kColumns && row != order.back().second) continue;
    Send(rows);
    rows.clear();
  }
  pending_.clear();
  kept_.release();
  kept_bytes_ = 0;
}

std::string_view Inserter::Kept(std::string_view bytes) {
  if (bytes.empty()) return {};
  kept_bytes_ += bytes.size();
  auto* copy = static_cast<char*>(kept_.allocate(bytes.size(), 1));
  return {copy, bytes.copy(copy, bytes.size())};
}

void Inserter::Send(const std::vector<Value>& rows) {
  if (const size_t count = rows.size() / kColumns; count != statement_rows_) {
    statement_rows_ = count;
    // SQLite knows the standard form too, but keeps a journal for each statement of it.
    const bool sqlite = db_.dialect() == Dialect::kSqlite;
    statement_ = fmt::format("INSERT {}INTO measurements VALUES ({}){}", sqlite ? "OR IGNORE " : "",
                             Join(std::vector(count, Placeholders(kColumns)), "),("),
                             sqlite ? "" : " ON CONFLICT DO NOTHING");
  }
  inserted_ += db_.Execute(statement_, rows);
}

}  // namespace perfstream::sql
