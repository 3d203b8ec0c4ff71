// Inserts the rows of `measurements` that are not there yet, many at a time.
#pragma once

#include <memory_resource>

#include "store/sql/connection.h"

namespace perfstream::sql {

class Inserter {
 public:
  static constexpr size_t kColumns = 14;

  explicit Inserter(Connection& db) : db_(db) {}

  void Add(const std::vector<Value>& row);
  void Flush();
  uint64_t inserted() const { return inserted_; }  // as of the last Flush

 private:
  std::string_view Kept(std::string_view bytes);
  void Send(const std::vector<Value>& rows);

  Connection& db_;
  std::vector<Value> pending_;
  std::pmr::monotonic_buffer_resource kept_;
  size_t kept_bytes_ = 0;
  std::string statement_;
  size_t statement_rows_ = 0;
  uint64_t inserted_ = 0;
};

}  // namespace perfstream::sql
