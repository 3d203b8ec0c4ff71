#include "web/serve.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <utility>

#include "base/number.h"
#include "base/text.h"
#include "json/json_writer.h"
#include "model/stream.h"
#include "render/sql_answer.h"
#include "store/open/open.h"
#include "store/remote/query_string.h"
#include "store/remote/remote.h"
#include "web/access.h"
#include "web/assets.h"
#include "web/overview_cache.h"
#include "web/page_data.h"
#include "web/upload_body.h"
#include "web/why_data.h"

namespace perfstream::web {
namespace {

constexpr size_t kMaxQueryBytes = size_t{4} << 20;
constexpr size_t kSendBytes = size_t{64} << 10;
constexpr int64_t kUsualCommits = 200;
constexpr int64_t kMaxCommits = 10'000;

// Lets only a few requests of one kind use the store at once, so that no kind can use up its
// connections or the memory, or keep the other kinds waiting.
class ConcurrencyLimit {
 public:
  ConcurrencyLimit(int slots, int timeout_seconds) : free_(slots), timeout_(timeout_seconds) {}

  void lock() {
    std::unique_lock lock(mutex_);
    if (!freed_.wait_for(lock, timeout_, [&] { return free_ > 0; })) {
      throw Refusal(503, "the server is busy; try again");
    }
    --free_;
  }

  void unlock() {
    const std::lock_guard lock(mutex_);
    ++free_;
    freed_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  int free_;
  const std::chrono::seconds timeout_;
};

Response Asset(std::string_view name) {
  const std::string_view bytes = FindAsset(name);
  if (bytes.empty()) throw Refusal(404, "there is no such file");
  static const std::map<std::string_view, std::string> types = {
      {".html", "text/html; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".svg", "image/svg+xml"}};
  return {.type = types.at(name.substr(name.rfind('.'))), .body = std::string(bytes)};
}

Response JsonResponse(const JsonObject& object) { return {.body = object.text() + "\n"}; }

struct JsonCell {
  const Cell& cell;
  std::string text() const { return CellJson(cell); }
};

JsonObject AnswerJson(const Grid& grid, bool truncated) {
  JsonArray columns;
  for (const Column& column : grid.columns) columns.Add(column.title);
  JsonArray rows;
  for (const std::vector<Cell>& row : grid.rows) {
    JsonArray cells;
    for (const Cell& cell : row) cells.Add(JsonCell{cell});
    rows.Add(cells);
  }
  return JsonObject().Add("columns", columns).Add("truncated", truncated).Add("rows", rows);
}

// A body is bare SQL, or a form as `curl --data-urlencode` sends it.
std::map<std::string, std::string> ParametersOfQuery(const Request& request) {
  const std::string body = request.read_body(kMaxQueryBytes);
  std::map<std::string, std::string> parameters = request.parameters;
  if (body.starts_with("sql=") || body.starts_with("format=")) {
    parameters.merge(ParseParameters(body));
  } else if (!body.empty()) {
    parameters["sql"] = body;
  }
  return parameters;
}

// From the address, or from the body where it would be too long for that.
HistoryQuery QueryOf(const Request& request) {
  HistoryQuery query = DecodeHistoryQuery(
      request.method == "POST" ? request.read_body(kMaxQueryBytes) : request.query);
  query.with_profiles = query.with_profiles || request.Parameter("profiles") == "1";
  return query;
}

class Routes {
 public:
  Routes(const ServeOptions& options, const std::vector<std::string>& names)
      : db_(options.db),
        checkout_(options.checkout),
        access_(options.token, names),
        kept_open_(OpenStore(db_, IfAbsent::kCreate)),
        policy_(options.policy),
        overview_(db_, policy_) {}

  void Prepare() { overview_.Prepare(); }

  Response Answer(const Request& request) {
    struct Route {
      std::string_view path;
      std::string_view methods;
      Response (Routes::*answer)(const Request&);
    };
    static constexpr Route kRoutes[] = {{"/api/results", "POST", &Routes::Record},
                                        {"/api/query", "GET, POST", &Routes::Query},
                                        {"/api/history", "GET, POST", &Routes::History},
                                        {"/api/remove", "POST", &Routes::Remove},
                                        {"/api/remove-profiles", "POST", &Routes::RemoveProfiles},
                                        {"/api/why", "GET", &Routes::Why},
                                        {"/api/revision", "GET", &Routes::Revision},
                                        {"/api/overview", "GET", &Routes::Overview},
                                        {"/api/series", "GET", &Routes::Graph}};

    access_.CheckHost(request);
    std::string_view path = request.path;
    if (request.method == "GET" && path == "/") return Asset("index.html");
    if (request.method == "GET" && Consume(path, "/assets/")) return Asset(path);
    Access::CheckSite(request);
    const Route* route = std::ranges::find(kRoutes, path, &Route::path);
    if (route == std::end(kRoutes)) {
      throw Refusal(404, fmt::format("there is no route {} {}", request.method, Quote(path)));
    }
    if (route->methods.find(request.method) == std::string_view::npos) {
      throw Refusal(405, fmt::format("{} takes only {}", path, route->methods));
    }
    return (this->*route->answer)(request);
  }

 private:
  // A connection for each request, so that a database that restarts is found again.
  std::unique_ptr<Store> Open() const { return OpenStore(db_, IfAbsent::kFail); }

  Response Record(const Request& request) {
    access_.CheckWriter(request);
    Upload upload;
    ReadUpload(request.read_body(kMaxUploadBytes), upload);
    const std::lock_guard slot(writing_);
    const Recorded recorded = Open()->Record(upload);
    return JsonResponse(
        JsonObject().Add("stored", recorded.stored).Add("repeated", recorded.repeated));
  }

  Response Remove(const Request& request) { return RemoveBy(&Store::Remove, request); }
  Response RemoveProfiles(const Request& request) {
    return RemoveBy(&Store::RemoveProfiles, request);
  }

  Response RemoveBy(uint64_t (Store::*remove)(const HistoryQuery&), const Request& request) {
    access_.CheckWriter(request);
    const HistoryQuery query = QueryOf(request);
    if (EncodeHistoryQuery(query) == EncodeHistoryQuery({})) {
      throw RequestError("the body selects nothing in particular, and would remove every result");
    }
    const std::lock_guard slot(writing_);
    return JsonResponse(JsonObject().Add("removed", (*Open().*remove)(query)));
  }

  Response Query(const Request& request) {
    std::map<std::string, std::string> parameters = ParametersOfQuery(request);
    const std::string& sql = parameters["sql"];
    const std::string& format = parameters["format"];
    if (Trim(sql).empty()) throw RequestError("there is no SQL; ask for /api/query?sql=SELECT...");
    if (!format.empty() && format != "json" && format != "csv") {
      throw RequestError("format is json or csv, not {}", Quote(format));
    }
    const std::lock_guard slot(querying_);
    const SqlLimits limits;
    SqlAnswer answer = Open()->Query(sql, limits);
    const bool truncated = answer.truncated;
    const Grid grid = GridOf(std::move(answer));
    if (format != "csv") return JsonResponse(AnswerJson(grid, truncated));
    // CSV has no way to say that it is incomplete.
    if (truncated) throw RequestError("the answer has more than {} rows", limits.rows);
    return {.type = "text/csv; charset=utf-8",
            .body = RenderGrid(grid, Format::kCsv),
            .headers = {{"Content-Disposition", "attachment; filename=perfstream.csv"}}};
  }

  Response History(const Request& request) {
    return {
        .type = "application/octet-stream",
        .stream = [this, query = QueryOf(request)](const Send& send) { SendHistory(query, send); }};
  }

  void SendHistory(const HistoryQuery& query, const Send& send) {
    Output output = Output::ToMemory();
    ResultWriter writer(&output);
    try {
      const std::lock_guard slot(reading_);
      Open()->Read(query, [&](const Result& result) {
        writer.Write(result);
        if (output.buffer().size() >= kSendBytes) send(std::exchange(output.buffer(), {}));
      });
    } catch (const std::runtime_error& error) {
      // The status has gone out already, so failure travels in the stream.
      writer.Write(ErrorTest(error.what()));
    }
    writer.Finish();
    send(output.buffer());
  }

  std::string CurrentRevision() {
    const std::lock_guard slot(reading_);
    return Open()->Revision();
  }

  Response Revision(const Request&) {
    return JsonResponse(JsonObject().Add("revision", CurrentRevision()));
  }

  Response Overview(const Request&) { return {.body = overview_.Get(CurrentRevision())}; }

  Response Graph(const Request& request) {
    const std::string given = request.Parameter("last");
    const int64_t last = given.empty() ? kUsualCommits : ParseInteger(given).value_or(0);
    if (last < 1 || last > kMaxCommits) {
      throw RequestError("last is from 1 to {}, not {}", kMaxCommits, Quote(given));
    }
    const std::lock_guard slot(reading_);
    return {.body = GraphJson(*Open(), policy_, request.Parameter("test"),
                              request.Parameter("metric"), last, *overview_.Steps())};
  }

  Response Why(const Request& request) {
    const std::lock_guard slot(querying_);
    return JsonResponse(WhyJson(*Open(), policy_, {QueryOf(request), checkout_}));
  }

  const std::string db_;
  const std::string checkout_;
  const Access access_;
  // SQLite folds its log into the file whenever the last connection closes, which is slow.
  const std::unique_ptr<Store> kept_open_;
  const Policy policy_;
  OverviewCache overview_;
  ConcurrencyLimit writing_{2, 600};
  ConcurrencyLimit reading_{8, 60};
  ConcurrencyLimit querying_{4, 15};
};

}  // namespace

void Serve(const ServeOptions& options, const std::function<void(const std::string&)>& listening) {
  if (options.port < 0 || options.port > 65535) {
    throw Error("--port is from 0 to 65535, not {}", options.port);
  }
  if (options.token.empty() && !IsLoopback(options.address)) {
    throw Error("other machines can reach {}, so set PERFSTREAM_TOKEN to a secret first",
                Quote(options.address));
  }
  std::vector<std::string> names = options.allowed_hosts;
  for (const std::string& name : names) {
    if (name.find('/') != name.npos) throw Error("--allow-host takes a name, not {}", Quote(name));
  }
  names.push_back(options.address);
  Routes routes(options, names);

  const bool ipv6 = options.address.find(':') != std::string::npos;
  const std::string host = ipv6 ? "[" + options.address + "]" : options.address;
  const auto announce = [&](int port) {
    routes.Prepare();
    listening(fmt::format("http://{}:{}/", host, port));
  };
  Listen(
      options.address, options.port, announce,
      [&](const Request& request) { return routes.Answer(request); }, options.log);
}

}  // namespace perfstream::web
