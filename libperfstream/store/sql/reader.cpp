#include "store/sql/reader.h"

#include <algorithm>
#include <set>
#include <utility>

#include "model/codec.h"
#include "model/stream.h"
#include "store/sql/run_search.h"

namespace perfstream::sql {
namespace {

constexpr size_t kBytesPerDecoding = 256 << 10;

// The scopes that the runs were recorded with, each on its own machine.
void ReadMarkers(Connection& db, RunSpan runs, const ResultVisitor& visit) {
  std::set<std::string> seen;
  for (const RunRow& run : runs) {
    const auto emit = [&](const Result& stored) {
      Scope scope = stored.scope ? *stored.scope : Scope();
      scope.suite = run.suite;
      Result marker{.test = NewMarkerId(),
                    .labels = Labels::FromBytes(run.encoded_labels).Configuration(),
                    .scope = std::make_shared<const Scope>(std::move(scope))};
      marker.envelope.runnable = false;
      std::string encoded;
      EncodeResult(marker, encoded);
      if (seen.insert(encoded).second) visit(marker);
    };
    run.markers.empty() ? emit({}) : DecodePackets(db, run.markers, emit);
  }
}

}  // namespace

void DecodePackets(const Connection& db, std::string packets,
                   const std::function<void(Result&)>& visit) {
  if (packets.empty()) return;
  ResultReader reader(Input::FromBytes(std::move(packets), db.name()));
  reader.AllowEmpty();
  for (Result result; reader.Next(result);) {
    if (reader.troubled()) throw Error("{}: a stored result is damaged", db.name());
    visit(result);
  }
}

void ReadResults(Connection& db, const HistoryQuery& query, const ResultVisitor& visit) {
  const FoundRuns found = FindRuns(db, query);
  if (query.pull_requests == HistoryQuery::PullRequests::kNewestPush) {
    ReadMarkers(db, found.runs, visit);
  }
  // The packets of one run are decoded together, since a reader is dear to set up.
  int64_t run = 0;
  Labels labels;
  std::string packets;
  const auto flush = [&] {
    DecodePackets(db, std::exchange(packets, {}), [&](Result& result) {
      result.labels = labels;
      visit(result);
    });
  };
  ForEachPiece(found.runs, [&](RunSpan runs, const std::string& ids) {
    db.Execute(fmt::format("SELECT run, packets FROM measurements WHERE run IN ({}){} AND "
                           "position = 0 ORDER BY run, ordinal, repetition, test, identity",
                           ids, found.tests + found.repetition),
               {}, [&](const SqlRow& row) {
                 if (row.Integer(0) != run) {
                   flush();
                   run = row.Integer(0);
                   const std::string& bytes =
                       std::ranges::lower_bound(runs, run, {}, &RunRow::id)->encoded_labels;
                   if (labels.bytes() != bytes) labels = Labels::FromBytes(bytes);
                 }
                 packets += row.Bytes(1);
                 if (packets.size() >= kBytesPerDecoding) flush();
               });
  });
  flush();
}

}  // namespace perfstream::sql
