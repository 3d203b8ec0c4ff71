// Profiles lie apart from the measurements, so that a search for a baseline never reads them.
#pragma once

#include <array>
#include <map>

#include "store/sql/connection.h"

namespace perfstream::sql {

// A result's run, identity, test, ordinal and repetition.
using ResultKey = std::array<int64_t, 5>;
constexpr const char* kResultKeyColumns = "run, identity, test, ordinal, repetition";

// Reads the key from a row's first columns.
ResultKey ResultKeyOf(const SqlRow& row);

// The result must be stored already. A copy of it may have brought the profile before.
void StoreProfile(Connection& db, const ResultKey& key, std::string_view pprof);

// `rows` is a condition on the columns of a key.
std::map<ResultKey, std::vector<std::string>> LoadProfiles(Connection& db, const std::string& rows);
uint64_t DetachProfiles(Connection& db, const std::string& rows);
void DropUnusedProfiles(Connection& db);

}  // namespace perfstream::sql
