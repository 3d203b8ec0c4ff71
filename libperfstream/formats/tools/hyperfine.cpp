#include "formats/tools/hyperfine.h"

#include <algorithm>
#include <functional>
#include <map>
#include <span>

#include "base/number.h"
#include "base/text.h"
#include "formats/common/common.h"
#include "formats/common/csv.h"
#include "json/json_reader.h"
#include "model/units.h"

namespace perfstream {
namespace {

// With --ignore-failure, only the exit codes show one.
std::string Failure(const Json& entry) {
  const std::span<const Json> codes = entry.Items("exit_codes");
  size_t failed = 0;
  std::string first;
  for (const Json& code : codes) {
    if (code.Number() == 0 || failed++ > 0) continue;
    first = code.IsNull() ? "killed by a signal" : "exit status " + code.Text();
  }
  return failed ? fmt::format("{} in {} of {}", first, failed, Count(codes.size(), "run")) : "";
}

std::string TestOf(const Json& entry) {
  std::vector<Label> parameters;
  for (const Json& value : entry.Members("parameters")) {
    parameters.push_back({std::string(value.key()), value.Text()});
  }
  const std::string_view command = entry.At("command").String();
  return TestId(command.empty() ? "(empty)" : command, parameters);
}

// A figure by its key or column.
using Figures = std::function<std::optional<double>(const std::string&)>;

// hyperfine gives only the mean of all runs' CPU times.
void AddCpuTimes(const Figures& figure, uint64_t runs, Result& result) {
  for (const std::string kind : {"user", "system"}) {
    if (const std::optional<double> mean = figure(kind)) {
      result.metrics.push_back(
          Ungated(SummaryMetric(kind + "_time", "s", {.n = runs, .mean = mean})));
    }
  }
}

Result Summarised(std::string test, const Figures& figure) {
  Result result{.test = std::move(test)};
  result.metrics.push_back(SummaryMetric("time", "s",
                                         {.median = figure("median"),
                                          .mean = figure("mean"),
                                          .min = figure("min"),
                                          .max = figure("max"),
                                          .stddev = figure("stddev")}));
  AddCpuTimes(figure, 0, result);
  return result;
}

void AddEntry(const Json& entry, RunCounter& runs, ResultSink& sink) {
  const std::string test = TestOf(entry);
  const std::span<const Json> times = entry.Items("times");
  const std::span<const Json> memory = entry.Items("memory_usage_byte");
  if (const std::string failure = Failure(entry); !failure.empty()) {
    return sink.Add({.test = test, .status = Status::kFail, .reason = failure}, runs.Next(test));
  }
  const Figures figure = [&](const std::string& key) { return entry.Number(key); };
  if (times.empty()) {
    if (!entry.Has("mean")) throw entry.ErrorHere(Quote(test) + " has no \"times\"");
    return sink.Add(Summarised(test, figure), runs.Next(test));
  }
  Result result{.test = test, .metrics = {MakeMetric("time", "s", {0})}};
  const uint64_t first_run = runs.Next(test, times.size());
  for (size_t i = 0; i < times.size(); ++i) {
    result.metrics.resize(1);
    result.metrics[0].samples[0] = times[i].Number();
    if (i < memory.size()) {
      result.metrics.push_back(Ungated(MakeMetric("memory", "B", {memory[i].Number()})));
    }
    if (i == 0) AddCpuTimes(figure, times.size(), result);
    sink.AddReusable(result, first_run + i);
  }
}

// Reads the CSV tables among other text.
class TableReader {
 public:
  explicit TableReader(Input& input) : lines_(input) {}

  void Read(ResultSink& sink) {
    RunCounter runs;
    std::vector<std::string> fields;
    for (std::string_view line; lines_.Next(line);) {
      line = CleanLogLine(line, scratch_);
      const bool blank = line.find_first_not_of(",; \t\"") == line.npos;
      if (blank || ReadHeader(line) || header_.empty()) continue;
      if (line.find(delimiter_) == line.npos && !line.starts_with('"')) continue;
      SplitCsvRow(line, lines_, true, delimiter_, header_.size(), fields);
      if (fields.size() != header_.size()) {
        throw lines_.ErrorHere("expected " + Count(header_.size(), "field"));
      }
      Result result = ResultOf(fields);
      const uint64_t run = runs.Next(result.test);
      sink.Add(std::move(result), run);
    }
  }

 private:
  bool ReadHeader(std::string_view line) {
    std::vector<std::string> fields;
    for (const char delimiter : {',', ';', '\t'}) {
      SplitCsv(line, delimiter, fields);
      for (std::string& column : fields) {
        if (!column.starts_with("parameter_")) column = Lower(Trim(column));
      }
      if (!std::ranges::count(fields, "command") || !std::ranges::count(fields, "mean")) continue;
      while (fields.back().empty()) fields.pop_back();
      header_ = std::move(fields);
      delimiter_ = delimiter;
      return true;
    }
    return false;
  }

  Result ResultOf(const std::vector<std::string>& fields) const {
    std::vector<Label> parameters;
    std::map<std::string, std::string> cells;
    for (size_t i = 0; i < header_.size(); ++i) {
      std::string_view column = header_[i];
      if (Consume(column, "parameter_")) parameters.push_back({std::string(column), fields[i]});
      cells[header_[i]] = fields[i];
    }
    if (cells["command"].empty()) throw lines_.ErrorHere("the command is empty");
    return Summarised(TestId(cells["command"], parameters), [&](const std::string& column) {
      // hyperfine writes no thousands, so a comma is a spreadsheet's decimal mark.
      const std::optional<double> number = ParseNumber(ReplaceAll(cells[column], ",", "."));
      if (number || (cells[column].empty() && column != "mean")) return number;
      throw lines_.ErrorHere(
          fmt::format("{} should be a number, not {}", column, Quote(cells[column])));
    });
  }

  LineReader lines_;
  std::string scratch_;
  std::vector<std::string> header_;
  char delimiter_ = ',';
};

}  // namespace

void ReadHyperfine(Input& input, ResultSink& sink) {
  if (!MentionsAny(input, {"\"results\":", "\"results\" :", "\"times\""})) {
    return TableReader(input).Read(sink);
  }
  JsonReader reader(input, {"results", "exit_codes"});
  RunCounter runs;
  for (Json document; reader.Next(document);) {
    if (!document.Has("results")) continue;
    for (const Json& entry : document.Items("results")) AddEntry(entry, runs, sink);
  }
}

}  // namespace perfstream
