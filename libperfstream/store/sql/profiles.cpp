#include "store/sql/profiles.h"

#include "base/hash.h"

namespace perfstream::sql {

ResultKey ResultKeyOf(const SqlRow& row) {
  return {row.Integer(0), row.Integer(1), row.Integer(2), row.Integer(3), row.Integer(4)};
}

void StoreProfile(Connection& db, const ResultKey& key, std::string_view pprof) {
  const auto hash = static_cast<int64_t>(StableHash(pprof));
  int64_t id =
      db.Integer("SELECT id FROM profiles WHERE hash = ? AND pprof = ?", {hash, Blob{pprof}});
  if (id == 0) id = NumberedTable(db, "profiles").Insert({hash, Blob{pprof}});
  // The run is taken from the stored result, since a copy may have been labelled at another time.
  db.Execute(
      fmt::format("INSERT INTO result_profiles SELECT {}, CAST(? AS BIGINT) FROM measurements "
                  "WHERE identity = ? AND test = ? AND ordinal = ? AND repetition = ? "
                  "AND position = 0 ON CONFLICT DO NOTHING",
                  kResultKeyColumns),
      {id, key[1], key[2], key[3], key[4]});
}

std::map<ResultKey, std::vector<std::string>> LoadProfiles(Connection& db,
                                                           const std::string& rows) {
  std::map<ResultKey, std::vector<std::string>> profiles;
  db.Execute(fmt::format("SELECT {}, pprof FROM result_profiles JOIN profiles ON id = profile "
                         "WHERE {} ORDER BY id",
                         kResultKeyColumns, rows),
             {}, [&](const SqlRow& row) { profiles[ResultKeyOf(row)].push_back(row.Text(5)); });
  return profiles;
}

uint64_t DetachProfiles(Connection& db, const std::string& rows) {
  return db.Execute("DELETE FROM result_profiles WHERE " + rows);
}

void DropUnusedProfiles(Connection& db) {
  db.Execute(
      "DELETE FROM profiles WHERE NOT EXISTS "
      "(SELECT 1 FROM result_profiles WHERE profile = profiles.id)");
}

}  // namespace perfstream::sql
