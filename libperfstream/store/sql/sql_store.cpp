#include "store/sql/sql_store.h"

#include <utility>

#include "base/clock.h"
#include "base/hash.h"
#include "base/utf8.h"
#include "store/sql/profiles.h"
#include "store/sql/reader.h"
#include "store/sql/recorder.h"
#include "store/sql/run_search.h"
#include "store/sql/schema.h"
#include "store/sql/untrusted.h"

namespace perfstream::sql {
namespace {

class SqlStore : public Store {
 public:
  explicit SqlStore(std::unique_ptr<Connection> db) : db_(std::move(db)) {
    if (SchemaVersion(*db_) > 0) return;
    Transaction transaction(*db_, Transaction::kWrite);
    Migrate(*db_);
    transaction.Commit();
  }

  Recorded Record(Upload& upload) override {
    Transaction transaction(*db_, Transaction::kWrite);
    Revise();
    const Recorded recorded = RecordUpload(*db_, upload);
    transaction.Commit();
    return recorded;
  }

  void Read(const HistoryQuery& query, const ResultVisitor& visit) override {
    const Transaction transaction(*db_, Transaction::kRead);
    ReadResults(*db_, query, visit);
  }

  uint64_t Remove(const HistoryQuery& query) override {
    Transaction transaction(*db_, Transaction::kWrite);
    Revise();
    const FoundRuns found = FindRuns(*db_, query);
    RemoveProfilesOf(found);
    uint64_t removed = 0;
    ForEachPiece(found.ids, [&](const std::string& ids) {
      const std::string all =
          fmt::format("DELETE FROM measurements WHERE run IN ({}){}", ids, found.condition);
      removed += db_->Execute(all + " AND position = 0");
      db_->Execute(all);
      DropEmptyRuns(*db_, fmt::format("id IN ({})", ids));
    });
    transaction.Commit();
    return removed;
  }

  uint64_t RemoveProfiles(const HistoryQuery& query) override {
    Transaction transaction(*db_, Transaction::kWrite);
    Revise();
    const uint64_t removed = RemoveProfilesOf(FindRuns(*db_, query));
    transaction.Commit();
    return removed;
  }

  void AddMarks(const std::vector<Mark>& marks) override {
    Transaction transaction(*db_, Transaction::kWrite);
    Revise();
    NumberedTable table(*db_, "marks");
    const std::string time = FormatTime(Now());
    for (const Mark& mark : marks) {
      if (const std::string problem = MarkProblem(mark); !problem.empty())
        throw RequestError("{}", problem);
      table.Insert({mark.project, mark.test, mark.metric, Blob{mark.machine.bytes()}, mark.place,
                    Name(mark.state), mark.note, mark.link, mark.who, time});
    }
    transaction.Commit();
  }

  std::vector<Mark> Marks() override {
    std::vector<Mark> marks;
    if (SchemaVersion(*db_) < kVersionWithMarks) return marks;
    db_->Execute(
        "SELECT project, test, metric, machine, place, state, note, link, who, time FROM marks "
        "ORDER BY id",
        {}, [&](const SqlRow& row) {
          marks.push_back({row.Text(0), row.Text(1), row.Text(2), Labels::FromBytes(row.Bytes(3)),
                           row.Text(4), ParseMarkedState(row.Bytes(5)).value_or(TriageState::kOpen),
                           row.Text(6), row.Text(7), row.Text(8), row.Text(9)});
        });
    return marks;
  }

  SqlAnswer Query(const std::string& text, const SqlLimits& limits) override {
    if (text.size() > kMaxSqlBytes) {
      throw RequestError("the query is longer than the limit of {} bytes", kMaxSqlBytes);
    }
    if (ValidUtf8(text) != text) throw RequestError("the query is not UTF-8 text");
    return db_->ExecuteUntrusted(text, limits);
  }

  std::string Revision() override {
    std::string revision;
    db_->Execute("SELECT revision FROM perfstream_schema", {},
                 [&](const SqlRow& row) { revision = row.Text(0); });
    return revision;
  }

 private:
  uint64_t RemoveProfilesOf(const FoundRuns& found) {
    uint64_t removed = 0;
    ForEachPiece(found.ids, [&](const std::string& ids) {
      removed += DetachProfiles(*db_, fmt::format("run IN ({}){}", ids, found.condition));
    });
    if (removed > 0) DropUnusedProfiles(*db_);
    return removed;
  }

  // Every write begins with this. A write that is killed takes its migration back with it.
  void Revise() {
    Migrate(*db_);
    db_->Execute("UPDATE perfstream_schema SET revision = ?", {RandomId()});
  }

  std::unique_ptr<Connection> db_;
};

}  // namespace

std::unique_ptr<Store> OpenSqlStore(std::unique_ptr<Connection> db) {
  return std::make_unique<SqlStore>(std::move(db));
}

}  // namespace perfstream::sql
