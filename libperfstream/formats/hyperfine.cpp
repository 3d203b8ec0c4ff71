#include "formats/hyperfine.h"

#include "base/number.h"
#include "base/text.h"
#include "formats/common.h"
#include "formats/csv.h"
#include "formats/json.h"
#include "model/units.h"

namespace perfstream {
namespace {

// With --ignore-failure, only the exit codes show one.
std::string Failure(const Json& entry) {
  const std::vector<Json>& codes = entry.Items("exit_codes");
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
    parameters.push_back({value.key(), value.Text()});
  }
  const std::string& command = entry.At("command").String();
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
  const std::vector<Json>& times = entry.Items("times");
  const std::vector<Json>& memory = entry.Items("memory_usage_byte");
  if (const std::string failure = Failure(entry); !failure.empty()) {
    return sink.Add({.test = test, .status = Status::kFail, .reason = failure}, runs.Next(test));
  }
  const Figures figure = [&](const std::string& key) { return entry.Number(key); };
  if (times.empty()) {
    if (!entry.Has("mean")) throw entry.ErrorHere(Quote(test) + " has no \"times\"");
    return sink.Add(Summarised(test, figure), runs.Next(test));
  }
  for (size_t i = 0; i < times.size(); ++i) {
    Result result{.test = test, .metrics = {MakeMetric("time", "s", {times[i].Number()})}};
    if (i < memory.size()) {
      result.metrics.push_back(Ungated(MakeMetric("memory", "B", {memory[i].Number()})));
    }
    if (i == 0) AddCpuTimes(figure, times.size(), result);
    sink.Add(std::move(result), runs.Next(test));
  }
}

Result ReadRow(const LineReader& lines, const std::vector<std::string>& header,
               const std::vector<std::string>& fields) {
  std::vector<Label> parameters;
  std::map<std::string, std::optional<double>> figures;
  for (size_t i = 1; i < header.size(); ++i) {
    std::string_view column = header[i];
    if (Consume(column, "parameter_")) {
      parameters.push_back({std::string(column), fields[i]});
      continue;
    }
    figures[header[i]] = ParseNumber(ReplaceAll(fields[i], ",", "."));
    if (!figures[header[i]] && column != "stddev") {
      throw lines.ErrorHere(fmt::format("{} should be a number, not {}", column, Quote(fields[i])));
    }
  }
  return Summarised(TestId(fields[0].empty() ? "(empty)" : fields[0], parameters),
                    [&](const std::string& column) { return figures[column]; });
}

// Reads the tables among other text.
void ReadTables(Input& input, ResultSink& sink) {
  LineReader lines(input);
  RunCounter runs;
  std::vector<std::string> header;
  std::vector<std::string> fields;
  std::string scratch;
  char delimiter = ',';
  for (std::string_view line; lines.Next(line);) {
    line = CleanLogLine(line, scratch);
    for (const char candidate : {',', ';', '\t'}) {
      if (SplitCsv(Lower(line), candidate, fields) && fields.size() > 2 && fields[0] == "command" &&
          fields[1] == "mean") {
        delimiter = candidate;
        SplitCsv(line, candidate, header);
        for (std::string& column : header) {
          if (!column.starts_with("parameter_")) column = Lower(column);
        }
        line = {};
      }
    }
    while (!header.empty() && header.back().empty()) header.pop_back();
    if (header.empty() || line.find(delimiter) == line.npos) continue;
    if (line.find_first_not_of(",; \t\"") == line.npos) continue;
    const bool closed = SplitCsv(line, delimiter, fields);
    while (fields.size() > header.size() && fields.back().empty()) fields.pop_back();
    if (!closed || fields.size() != header.size()) {
      throw lines.ErrorHere(fmt::format("expected {} on one line", Count(header.size(), "field")));
    }
    Result result = ReadRow(lines, header, fields);
    const uint64_t run = runs.Next(result.test);
    sink.Add(std::move(result), run);
  }
}

}  // namespace

void ReadHyperfine(Input& input, ResultSink& sink) {
  std::string text = ReadText(input);
  const bool is_json = text.find("\"results\":") != text.npos ||
                       text.find("\"results\" :") != text.npos ||
                       text.find("\"times\"") != text.npos;
  Input again = Input::FromBytes(std::move(text), input.name());
  if (!is_json) return ReadTables(again, sink);
  JsonReader reader(again, {"results", "exit_codes"});
  RunCounter runs;
  for (Json document; reader.Next(document);) {
    if (!document.Has("results")) continue;
    for (const Json& entry : document.Items("results")) AddEntry(entry, runs, sink);
  }
}

}  // namespace perfstream
