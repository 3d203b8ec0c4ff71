#include "store/reader.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>
#include <utility>

#include "model/codec.h"
#include "model/stream.h"
#include "store/finder.h"
#include "store/run_id.h"

namespace perfstream::sql {
namespace {

constexpr size_t kBytesPerDecoding = 256 << 10;

class Reader {
 public:
  Reader(Connection& db, const Found& found, const ResultVisitor& visit)
      : db_(db), found_(found), visit_(visit) {}

  void ReadWhole() {
    std::string packets;
    const auto flush = [&] {
      Decode(std::exchange(packets, {}), [&](Result& result) {
        result.labels = labels_;
        visit_(result);
      });
    };
    ForEachRow("packets", " AND position = 0 ORDER BY run, ordinal, repetition, test", flush,
               [&](const Row& row) {
                 packets += row.Bytes(1);
                 if (packets.size() >= kBytesPerDecoding) flush();
               });
  }

  void ReadBrief() {
    LoadNames();
    Result result;
    int64_t test = 0;
    int64_t repetition = 0;
    const auto flush = [&] {
      if (std::exchange(test, 0) != 0) visit_(result);
    };
    const auto add = [&](const Row& row) {
      if (row.Integer(1) != test || static_cast<uint64_t>(row.Integer(2)) != result.ordinal ||
          row.Integer(8) != repetition) {
        flush();
        test = row.Integer(1);
        std::tie(result.test, result.origin) = tests_.at(test);
        result.ordinal = row.Integer(2);
        result.status = row.Bytes(3) == Name(Status::kSuccess)
                            ? Status::kSuccess
                            : ParseStatus(row.Bytes(3)).value_or(Status::kFail);
        repetition = row.Integer(8);
        result.run = RunId{run_->name, repetition}.ToString();
        result.suite = run_->suite;
        result.labels = labels_;
        result.metrics.clear();
      }
      if (!row.IsNull(4)) AddBriefMetric(row, result);
    };
    ForEachRow("test, ordinal, status, metric, value, verdict, finding, repetition",
               " ORDER BY run, test, ordinal, repetition, position", flush, add);
  }

  // The scopes that the runs were recorded with, each on its own machine.
  void ReadMarkers() {
    std::set<std::string> seen;
    for (const FoundRun& run : found_.runs) {
      const auto emit = [&](const Result& stored) {
        Scope scope = stored.scope ? *stored.scope : Scope();
        scope.suite = run.suite;
        Result marker{.test = NewMarkerId(),
                      .labels = Labels::FromBytes(run.encoded_labels).Configuration(),
                      .scope = std::make_shared<const Scope>(std::move(scope))};
        marker.envelope.runnable = false;
        std::string encoded;
        EncodeResult(marker, encoded);
        if (seen.insert(encoded).second) visit_(marker);
      };
      run.markers.empty() ? emit({}) : Decode(run.markers, emit);
    }
  }

 private:
  // The first column is the run. `end_run` is called while run_ and labels_ are still that run's.
  void ForEachRow(std::string_view columns, std::string_view rest,
                  const std::function<void()>& end_run, const RowVisitor& visit) {
    ForEachPiece(found_.runs, [&](RunSpan runs, const std::string& ids) {
      db_.Run(fmt::format("SELECT run, {} FROM measurements WHERE run IN ({}){}{}", columns, ids,
                          found_.tests + found_.repetition, rest),
              {}, [&](const Row& row) {
                if (const int64_t id = row.Integer(0); !run_ || run_->id != id) {
                  end_run();
                  run_ = &*std::ranges::lower_bound(runs, id, {}, &FoundRun::id);
                  if (labels_.bytes() != run_->encoded_labels) {
                    labels_ = Labels::FromBytes(run_->encoded_labels);
                  }
                }
                visit(row);
              });
    });
    end_run();
  }

  void Decode(std::string packets, const std::function<void(Result&)>& visit) const {
    if (packets.empty()) return;
    ResultReader reader(Input::FromBytes(std::move(packets), db_.name()));
    reader.AllowEmpty();
    for (Result result; reader.Next(result);) {
      if (reader.troubled()) throw Error("{}: a stored result is damaged", db_.name());
      visit(result);
    }
  }

  void LoadNames() {
    db_.Run(
        "SELECT * FROM (SELECT t.id AS test, t.name AS test_name, t.origin, k.id, k.name, k.unit, "
        "k.better, k.gated FROM tests t LEFT JOIN metrics k ON k.test = t.id) AS known "
        "WHERE 1 = 1" +
            found_.tests,
        {}, [&](const Row& row) {
          tests_.try_emplace(row.Integer(0), row.Text(1), row.Text(2));
          metrics_[row.Integer(3)] = {
              .name = row.Text(4),
              .unit = row.Text(5),
              .better = ParseBetter(row.Bytes(6)).value_or(Better::kNeither),
              .gated = row.Integer(7) != 0};
        });
  }

  void AddBriefMetric(const Row& row, Result& result) const {
    Metric& metric = result.metrics.emplace_back(metrics_.at(row.Integer(4)));
    metric.samples.push_back(row.IsNull(5) ? NAN : row.Real(5));
    if (row.IsNull(6)) return;
    Verdict verdict{.grade = ParseGrade(row.Bytes(6)).value_or(Grade::kFail)};
    verdict.SetFinding(row.Bytes(7));
    metric.verdict = std::make_shared<const Verdict>(std::move(verdict));
  }

  Connection& db_;
  const Found& found_;
  const ResultVisitor& visit_;
  const FoundRun* run_ = nullptr;
  Labels labels_;
  std::unordered_map<int64_t, std::pair<std::string, std::string>> tests_;  // name and origin
  std::unordered_map<int64_t, Metric> metrics_;
};

}  // namespace

void ReadResults(Connection& db, const HistoryQuery& query, const ResultVisitor& visit) {
  const Found found = Find(db, query);
  if (found.runs.empty()) return;
  Reader reader(db, found, visit);
  if (query.pull_requests == HistoryQuery::PullRequests::kNewestPush) reader.ReadMarkers();
  query.brief ? reader.ReadBrief() : reader.ReadWhole();
}

}  // namespace perfstream::sql
