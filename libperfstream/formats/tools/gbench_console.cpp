#include <cmath>
#include <span>

#include "base/lines.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/tools/gbench_rows.h"

namespace perfstream {
namespace {

// Times are printed with three decimals at most, so a smaller one moves in steps of over 2%.
constexpr double kSmallestExactTime = 0.05;

bool IsTimeUnit(std::string_view word) {
  return word == "ns" || word == "us" || word == "ms" || word == "s";
}

// Such as 17.3G/s, 1.5k or 359ps.
std::optional<double> ParseCounter(std::string_view name, std::string_view text) {
  if (const std::optional<double> plain = ParseNumber(text)) return plain;
  if (text.ends_with('s')) text.remove_suffix(text.ends_with("/s") ? 2 : 1);
  if (const std::optional<double> plain = ParseNumber(text)) return plain;
  const bool binary = text.ends_with('i') || name == "bytes_per_second";
  if (text.ends_with('i')) text.remove_suffix(1);
  if (text.empty()) return std::nullopt;
  const size_t large = std::string_view("kMGTPE").find(text.back() == 'K' ? 'k' : text.back());
  const size_t small = std::string_view("munpfa").find(text.back());
  const std::optional<double> number = ParseNumber(text.substr(0, text.size() - 1));
  if (!number || (large == text.npos && small == text.npos)) return std::nullopt;
  return large != text.npos ? *number * std::pow(binary ? 1024 : 1000, large + 1)
                            : *number / std::pow(1000, small + 1);
}

// Counters are NAME=VALUE or, with --benchmark_counters_tabular, in columns. Then comes the label.
void ReadCounters(std::span<const std::string_view> words, const std::vector<std::string>& columns,
                  GbenchRow& row) {
  size_t i = 0;
  for (; i < words.size(); ++i) {
    const bool in_column = i < columns.size();
    const size_t equals = words[i].find('=');
    if (!in_column && equals == std::string_view::npos) break;
    const std::string name = in_column ? columns[i] : std::string(words[i].substr(0, equals));
    const auto value = ParseCounter(name, in_column ? words[i] : words[i].substr(equals + 1));
    if (!value) break;
    row.figures.push_back({name, *value});
  }
  row.label = Join({words.begin() + i, words.end()}, " ");
}

std::optional<GbenchRow> ReadMessage(std::string_view line) {
  for (const auto& [mark, status] :
       {std::pair<std::string_view, Status>(" ERROR OCCURRED: '", Status::kFail),
        {" SKIPPED: '", Status::kSkip}}) {
    const size_t at = line.find(mark);
    if (at == line.npos) continue;
    std::string_view message = Trim(line.substr(at + mark.size()));
    if (message.ends_with('\'')) message.remove_suffix(1);
    return GbenchRow{.name = std::string(Trim(line.substr(0, at))),
                     .status = status,
                     .message = std::string(message)};
  }
  return std::nullopt;
}

std::optional<GbenchRow> ReadTimes(const LineReader& lines, std::string_view line,
                                   const std::vector<std::string>& columns) {
  const std::vector<std::string_view> words = Words(line);
  for (size_t i = 1; i + 3 < words.size(); ++i) {
    if (!IsTimeUnit(words[i + 1]) || words[i + 3] != words[i + 1]) continue;
    const auto time = ParseNumber(words[i]);
    const auto cpu = ParseNumber(words[i + 2]);
    const auto iterations = i + 4 < words.size() ? ParseInteger(words[i + 4]) : std::nullopt;
    if (!time || !cpu || !iterations) throw lines.ErrorHere("cannot read " + Quote(line));
    GbenchRow row{.iterations = static_cast<uint64_t>(*iterations),
                  .time_unit = std::string(words[i + 1]),
                  .coarse = *time < kSmallestExactTime,
                  .figures = {{"time", *time}, {"cpu_time", *cpu}}};
    row.SetNameWithSuffix(Trim(line.substr(0, words[i].data() - line.data())));
    ReadCounters(std::span(words).subspan(i + 5), columns, row);
    return row;
  }
  return std::nullopt;
}

// The names of the counters' columns, if this is a table's header.
std::optional<std::vector<std::string>> ReadHeader(std::string_view line) {
  if (!line.starts_with("Benchmark ")) return std::nullopt;
  std::vector<std::string_view> words = Words(line);
  if (words.size() < 4 || words[1] != "Time" || words[2] != "CPU") return std::nullopt;
  std::erase(words, "UserCounters...");
  return std::vector<std::string>(words.begin() + 4, words.end());
}

}  // namespace

void ReadGbenchConsole(Input& input, GbenchConverter& converter) {
  std::optional<std::vector<std::string>> columns;
  LineReader lines(input);
  std::string scratch;
  std::string previous;
  for (std::string_view raw; lines.Next(raw);) {
    const std::string_view line = Trim(CleanLogLine(raw, scratch));
    std::string_view rest = line;
    if (Consume(rest, "Run on (")) {
      if (Consume(rest = previous, "Running ")) {
        converter.StartInvocation(
            Labels().With("gbench_executable", rest.substr(rest.rfind('/') + 1)));
      }
    } else if (auto header = ReadHeader(line)) {
      columns = std::move(header);
    } else if (columns) {
      std::optional<GbenchRow> row = ReadMessage(line);
      if (!row) row = ReadTimes(lines, line, *columns);
      if (row) {
        row->line = lines.number();
        converter.Add(std::move(*row));
      }
    }
    previous = line;
  }
}

}  // namespace perfstream
