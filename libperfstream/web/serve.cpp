#include "web/serve.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <utility>

#include "base/number.h"
#include "base/text.h"
#include "json/json_writer.h"
#include "model/parts.h"
#include "render/sql_answer.h"
#include "store/remote/marks_json.h"
#include "store/remote/query_string.h"
#include "store/remote/remote.h"
#include "web/access.h"
#include "web/assets.h"
#include "web/history_answers.h"
#include "web/overview_cache.h"
#include "web/page_data.h"
#include "web/store_pool.h"
#include "web/upload_body.h"
#include "web/why_data.h"

namespace perfstream::web {
namespace {

constexpr size_t kMaxQueryBytes = size_t{4} << 20;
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
      : checkout_(options.checkout),
        access_(options.tokens, options.is_private, names),
        stores_(options.db),
        policy_(options.policy),
        overview_(options.db, policy_) {}

  void Prepare() { overview_.Prepare(); }

  Response Answer(const Request& request) {
    struct Route {
      std::string_view path;
      std::string_view method;
      Right right;
      Response (Routes::*answer)(const Request&, const Caller&);
      bool spans_repositories = false;
    };
    using enum Right;
    static constexpr Route kRoutes[] = {
        {"/api/results", "POST", kRecord, &Routes::Record},
        {"/api/query", "GET", kRead, &Routes::Query, true},
        {"/api/query", "POST", kRead, &Routes::Query, true},
        {"/api/history", "GET", kRead, &Routes::History},
        {"/api/history", "POST", kRead, &Routes::History},
        {"/api/remove", "POST", kRemove, &Routes::Remove},
        {"/api/remove-profiles", "POST", kRemove, &Routes::RemoveProfiles},
        {"/api/marks", "GET", kRead, &Routes::Marks},
        {"/api/marks", "POST", kTriage, &Routes::AddMarks},
        {"/api/why", "GET", kRead, &Routes::Why},
        {"/api/revision", "GET", kRead, &Routes::Revision},
        {"/api/overview", "GET", kRead, &Routes::Overview, true},
        {"/api/series", "GET", kRead, &Routes::Graph, true}};

    access_.CheckHost(request);
    std::string_view path = request.path;
    if (request.method == "GET" && path == "/") {
      access_.Require(kRead, request);  // so that a browser asks for the token at once
      return Asset("index.html");
    }
    if (request.method == "GET" && Consume(path, "/assets/")) return Asset(path);
    Access::CheckSite(request);
    std::vector<std::string> methods;
    for (const Route& route : kRoutes) {
      if (route.path != path || methods.emplace_back(route.method) != request.method) continue;
      const Caller caller = access_.Require(route.right, request);
      if (route.spans_repositories && !caller.repository.empty()) {
        throw Refusal(403,
                      fmt::format("{} shows every repository, and this token is for one", path));
      }
      return (this->*route.answer)(request, caller);
    }
    if (methods.empty())
      throw Refusal(404, fmt::format("there is no route {} {}", request.method, Quote(path)));
    throw Refusal(405, fmt::format("{} takes only {}", path, Join(methods, ", ")));
  }

 private:
  std::shared_ptr<Store> Open() { return stores_.Borrow(); }

  // Empty if the caller is held to none.
  std::string ProjectOf(const Caller& caller) const {
    return policy_.repository.Of(Labels({{std::string(label::kRepository), caller.repository}}));
  }

  void RequireOwnProject(const Caller& caller, const std::string& project) const {
    if (caller.repository.empty() || project == ProjectOf(caller)) return;
    throw Refusal(403, fmt::format("the token {} is only for what has the label repository={}",
                                   Quote(caller.name), caller.repository));
  }

  // The client's own aliases could join its repository to any other, so they are set aside.
  HistoryQuery Confined(HistoryQuery query, const Caller& caller) const {
    if (caller.repository.empty()) return query;
    query.repository = policy_.repository;
    query.repositories = {ProjectOf(caller)};
    // Results without the label pass any list of repositories, and an empty glob asks for just
    // those.
    for (Label& wanted : query.labels) {
      if (wanted.key == label::kRepository && wanted.value.empty()) wanted.value = " ";
    }
    if (std::ranges::count(query.labels, label::kRepository, &Label::key) == 0) {
      query.labels.push_back({std::string(label::kRepository), "*"});
    }
    return query;
  }

  Response Record(const Request& request, const Caller& caller) {
    Upload upload;
    const auto check = [&](const Result& result) {
      if (!caller.repository.empty() && !result.IsMarker() && !result.IsError()) {
        ForEachPart(result, [&](const Result& part) {
          RequireOwnProject(caller, policy_.repository.Of(part.labels));
        });
      }
    };
    ReadUpload(request.read_body(kMaxUploadBytes), check, upload);
    const std::lock_guard slot(writing_);
    const Recorded recorded = Open()->Record(upload);
    return JsonResponse(
        JsonObject().Add("stored", recorded.stored).Add("repeated", recorded.repeated));
  }

  Response Remove(const Request& request, const Caller& caller) {
    return RemoveBy(&Store::Remove, request, caller);
  }
  Response RemoveProfiles(const Request& request, const Caller& caller) {
    return RemoveBy(&Store::RemoveProfiles, request, caller);
  }

  Response RemoveBy(uint64_t (Store::*remove)(const HistoryQuery&), const Request& request,
                    const Caller& caller) {
    const HistoryQuery query = QueryOf(request);
    if (EncodeHistoryQuery(query) == EncodeHistoryQuery({})) {
      throw RequestError("the body selects nothing in particular, and would remove every result");
    }
    const std::lock_guard slot(writing_);
    return JsonResponse(JsonObject().Add("removed", (*Open().*remove)(Confined(query, caller))));
  }

  Response Marks(const Request&, const Caller& caller) {
    const std::lock_guard slot(reading_);
    std::vector<Mark> marks = Open()->Marks();
    if (!caller.repository.empty()) {
      std::erase_if(marks,
                    [own = ProjectOf(caller)](const Mark& mark) { return mark.project != own; });
    }
    return {.body = MarksJson(marks)};
  }

  Response AddMarks(const Request& request, const Caller& caller) {
    std::vector<Mark> marks;
    try {
      marks = MarksOf(Json::Parse(request.read_body(kMaxQueryBytes), "the body"));
    } catch (const Error& error) {
      throw RequestError("{}", error.what());
    }
    for (Mark& mark : marks) {
      RequireOwnProject(caller, mark.project);
      if (!caller.name.empty()) mark.who = caller.name;
    }
    const std::lock_guard slot(writing_);
    Open()->AddMarks(marks);
    return JsonResponse(JsonObject().Add("marked", marks.size()));
  }

  Response Query(const Request& request, const Caller&) {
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

  Response History(const Request& request, const Caller& caller) {
    const HistoryQuery query = Confined(QueryOf(request), caller);
    const std::string key =
        fmt::format("{} {} {}", CurrentRevision(), query.with_profiles, EncodeHistoryQuery(query));
    const auto read = [this, query](const ResultVisitor& visit) {
      const std::lock_guard slot(reading_history_);
      Open()->Read(query, visit);
    };
    return {.type = "application/octet-stream", .stream = [this, key, read](const Send& send) {
              answers_.SendAnswer(key, read, send);
            }};
  }

  std::string CurrentRevision() {
    const std::lock_guard slot(reading_);
    return Open()->Revision();
  }

  Response Revision(const Request&, const Caller&) {
    return JsonResponse(JsonObject().Add("revision", CurrentRevision()));
  }

  Response Overview(const Request&, const Caller&) {
    return {.body = overview_.Get(CurrentRevision())};
  }

  Response Graph(const Request& request, const Caller&) {
    const std::string given = request.Parameter("last");
    const int64_t last = given.empty() ? kUsualCommits : ParseInteger(given).value_or(0);
    if (last < 1 || last > kMaxCommits) {
      throw RequestError("last is from 1 to {}, not {}", kMaxCommits, Quote(given));
    }
    const std::lock_guard slot(reading_);
    return {.body = GraphJson(*Open(), policy_, request.Parameter("test"),
                              request.Parameter("metric"), last, *overview_.Steps())};
  }

  Response Why(const Request& request, const Caller& caller) {
    const std::lock_guard slot(querying_);
    return JsonResponse(WhyJson(*Open(), policy_, {Confined(QueryOf(request), caller), checkout_}));
  }

  const std::string checkout_;
  const Access access_;
  StorePool stores_;
  HistoryAnswers answers_;
  const Policy policy_;
  OverviewCache overview_;
  ConcurrencyLimit writing_{2, 600};
  ConcurrencyLimit reading_{8, 60};
  ConcurrencyLimit reading_history_{8, 600};
  ConcurrencyLimit querying_{4, 15};
};

}  // namespace

void Serve(const ServeOptions& options, const std::function<void(const std::string&)>& listening) {
  if (options.port < 0 || options.port > 65535) {
    throw Error("--port is from 0 to 65535, not {}", options.port);
  }
  if (options.tokens.empty() && !IsLoopback(options.address)) {
    throw Error("other machines can reach {}, so set PERFSTREAM_TOKEN to a secret first",
                Quote(options.address));
  }
  if (options.is_private && options.tokens.empty())
    throw Error("--private needs PERFSTREAM_TOKEN or --tokens, or nobody could read");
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
