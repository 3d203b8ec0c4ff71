#include "store/remote.h"

#include <nlohmann/json.hpp>

#include "base/number.h"
#include "base/text.h"
#include "http/client.h"
#include "model/stream.h"

namespace perfstream {
namespace {

constexpr double kPatienceSeconds = 900;
constexpr size_t kMaxAnswerBytes = size_t{4} << 30;

Cell CellOf(const nlohmann::json& value) {
  if (value.is_null()) return {.type = Cell::kNull};
  if (value.is_string()) return {.text = value.get<std::string>()};
  return {.text = value.is_number_float() ? FormatExact(value.get<double>()) : value.dump(),
          .type = Cell::kNumber};
}

SqlAnswer AnswerOf(const nlohmann::json& json, size_t max_rows) {
  SqlAnswer answer{.truncated =
                       json.at("truncated").get<bool>() || json.at("rows").size() > max_rows};
  std::vector<Column>& columns = answer.grid.columns;
  for (const nlohmann::json& name : json.at("columns"))
    columns.push_back({name.get<std::string>()});
  for (const nlohmann::json& row : json.at("rows")) {
    if (answer.grid.rows.size() == max_rows) break;
    std::vector<Cell>& cells = answer.grid.rows.emplace_back();
    for (size_t i = 0; i < columns.size(); ++i) {
      cells.push_back(CellOf(row.at(i)));
      if (cells.back().type == Cell::kNumber) columns[i].right_aligned = true;
    }
  }
  return answer;
}

class RemoteStore : public Store {
 public:
  explicit RemoteStore(const std::string& url)
      : base_(url.ends_with('/') ? url : url + '/'), name_(http::DisplayUrl(url)) {
    if (url.find_first_of("?#") != url.npos) {
      throw Error("{}: a server's address ends before the '?' or '#'", name_);
    }
  }

  Recorded Record(Upload& upload) override {
    Output output = Output::ToMemory();
    ResultWriter writer(&output);
    upload.ForEach([&](const Result& result) {
      writer.Write(result);
      if (output.buffer().size() <= kMaxUploadBytes) return;
      throw RequestError("{}: the stream is larger than {} MiB; record it in parts", name_,
                         kMaxUploadBytes >> 20);
    });
    writer.Finish();
    return Parse(Call("POST", "results", output.buffer()), [](const nlohmann::json& json) {
      return Recorded{json.at("stored").get<uint64_t>(), json.at("repeated").get<uint64_t>()};
    });
  }

  void Read(const HistoryQuery& query, const ResultVisitor& visit) override {
    std::string stream = Call("POST", "history", EncodeHistoryQuery(query));
    if (!stream.starts_with(subunit::kSignature)) throw NotOurs();
    ResultReader reader(Input::FromBytes(std::move(stream), name_));
    reader.AllowEmpty();
    for (Result result; reader.Next(result);) {
      if (result.IsError()) throw Error("{}: {}", name_, FailureText(result));
      if (!result.IsMarker() || result.scope) visit(result);
    }
  }

  uint64_t Remove(const HistoryQuery& query) override {
    return Parse(Call("POST", "remove", EncodeHistoryQuery(query)),
                 [](const nlohmann::json& json) { return json.at("removed").get<uint64_t>(); });
  }

  SqlAnswer Query(const std::string& sql, const SqlLimits& limits) override {
    return Parse(Call("POST", "query", sql),
                 [&](const nlohmann::json& json) { return AnswerOf(json, limits.rows); });
  }

  std::string Revision() override {
    return Parse(Call("GET", "revision", ""),
                 [](const nlohmann::json& json) { return json.at("revision").get<std::string>(); });
  }

 private:
  Error NotOurs() const { return Error("{}: the answer is not from a perfstream-serve", name_); }

  std::string Call(const char* method, const char* route, std::string_view body) const {
    http::Response response =
        http::Send({.method = method,
                    .url = base_ + "api/" + route,
                    .token = std::string(Trim(Environment("PERFSTREAM_TOKEN"))),
                    .headers = {{"Content-Type", "application/octet-stream"}},
                    .body = body,
                    .seconds = kPatienceSeconds,
                    .max_response_bytes = kMaxAnswerBytes});
    if (response.ok()) return std::move(response.body);
    const nlohmann::json json = nlohmann::json::parse(response.body, nullptr, false);
    if (!json.contains("error") || !json["error"].is_string()) {
      throw Error(
          "{}: HTTP status {}, and not from a perfstream-serve; check the address and any proxy",
          name_, response.status);
    }
    const std::string message = json["error"].get<std::string>();
    if (response.status == 400) throw RequestError("{}: {}", name_, message);
    throw Error("{}: {}", name_, message);
  }

  template <typename Convert>
  std::invoke_result_t<Convert, nlohmann::json> Parse(const std::string& body,
                                                      const Convert& convert) const {
    try {
      return convert(nlohmann::json::parse(body));
    } catch (const nlohmann::json::exception&) {
      throw NotOurs();
    }
  }

  const std::string base_;
  const std::string name_;
};

}  // namespace

std::unique_ptr<Store> OpenRemoteStore(const std::string& url) {
  return std::make_unique<RemoteStore>(url);
}

}  // namespace perfstream
