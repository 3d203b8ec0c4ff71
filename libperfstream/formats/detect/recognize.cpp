#include "formats/detect/recognize.h"

#include <algorithm>
#include <array>

#include "base/files.h"
#include "base/lines.h"
#include "base/text.h"

namespace perfstream {
namespace {

// A format is known by all of its marks. In them and in the text, a line starts with a newline and
// white space is one blank, but there is none at a line's start or beside JSON's punctuation.
struct Signature {
  std::string_view command;
  std::array<std::string_view, 3> marks;
};

// Formats that can hold another's text come first.
constexpr Signature kSignatures[] = {
    {"ctest-to-subunit", {"<Site", "<Testing>"}},
    {"junit-to-subunit", {"<testsuite"}},
    {"glmark2-to-subunit", {"<glmark2>"}},
    {"json-to-subunit", {"window.BENCHMARK_DATA"}},
    {"pytest-benchmark-to-subunit", {"\"machine_info\":{"}},
    {"gbench-to-subunit", {"\"context\":{", "\"num_cpus\":"}},
    {"gbench-to-subunit", {"\"benchmarks\":[", "\"real_time\":"}},
    {"jmh-to-subunit", {"\"benchmark\":", "\"primaryMetric\":"}},
    {"jmh-to-subunit", {"\"jmhVersion\":"}},
    {"hyperfine-to-subunit", {"\"results\":[", "\"command\":", "\"mean\":"}},
    {"gobench-to-subunit", {"\"Action\":\"", "\"Package\":"}},
    {"log-to-subunit --preset perf-stat", {"\"counter-value\":"}},
    {"json-to-subunit", {"\"test\":", "\"metrics\":["}},
    {"json-to-subunit", {"\"test\":", "\"status\":"}},
    {"json-to-subunit", {"\"entries\":{", "\"commit\":{"}},
    {"json-to-subunit", {"[{\"", "\"name\":", "\"value\":"}},
    {"json-to-subunit", {"[\n{", "\"name\":", "\"value\":"}},
    {"json-to-subunit", {"\":{", "\"value\":"}},
    {"bst-to-subunit", {"[--:--:--", "] START "}},
    {"glmark2-to-subunit", {"glmark2", "OpenGL Information"}},
    {"glmark2-to-subunit", {"glmark2", "\"\n\"["}},
    {"glmark2-to-subunit", {"] ", " FPS: ", "FrameTime: "}},
    {"glmark2-to-subunit", {"glmark2 Score:"}},
    {"gobench-to-subunit", {"\ngoos: ", "\ngoarch: "}},
    {"gobench-to-subunit", {"\nBenchmark", " ns/op"}},
    {"log-to-subunit --preset cargo-bench", {" bench: ", " ns/iter"}},
    {"log-to-subunit --preset criterion", {"time:[", "s]"}},
    {"log-to-subunit --preset catch2", {"benchmark name", " samples", " iterations"}},
    {"log-to-subunit --preset mir", {"> mirserver: "}},
    {"log-to-subunit --preset mir", {"> compositor: ", " FPS"}},
    {"log-to-subunit --preset halide", {"Manually-tuned time:"}},
    {"log-to-subunit --preset halide", {"Auto-scheduled time:"}},
    {"log-to-subunit --preset halide", {" produces best case of "}},
    {"log-to-subunit --preset halide", {" BEST_TIME_MSEC_PER_ITER "}},
    {"log-to-subunit --preset halide", {"memory_bound contended inner outer"}},
    {"log-to-subunit --preset halide", {": performance_", "Test command: "}},
    {"log-to-subunit --preset perf-stat", {"Performance counter stats for"}},
    {"log-to-subunit --preset perf-stat", {",msec,task-clock"}},
    {"log-to-subunit --preset perf-stat", {",ns,duration_time"}},
    {"log-to-subunit --preset perf-stat", {",,instructions"}},
    {"log-to-subunit --preset perf-stat", {",,cycles"}},
    {"log-to-subunit --preset time", {"Command being timed:"}},
    {"log-to-subunit --preset time", {"user ", "system ", "maxresident)k"}},
    {"log-to-subunit --preset time", {"real ", "\nuser ", "\nsys "}},
};

// Tools' console output, for which the adapter explains how to get the file that it reads.
constexpr Signature kConsoles[] = {
    {"gbench-to-subunit", {"\nBenchmark Time CPU Iterations"}},
    {"hyperfine-to-subunit", {"\nBenchmark 1: "}},
    {"jmh-to-subunit", {"# JMH version: "}},
    {"pytest-benchmark-to-subunit", {"- benchmark", "Name (time in "}},
    {"ctest-to-subunit", {"\nTest project "}},
};

void AppendSqueezed(std::string_view line, std::string& text) {
  for (const std::string_view word : Words(line)) {
    const bool after_key = text.ends_with("\":") || text.ends_with('{') || text.ends_with('\n');
    const bool before_value = text.ends_with(':') && word.starts_with('[');
    const bool in_array = text.ends_with('[') && word.starts_with('{');
    if (!after_key && !before_value && !in_array && !word.starts_with(':')) text += ' ';
    text += word;
  }
}

std::string Normalise(std::string_view start) {
  // Without its NULs and byte order mark, UTF-16 is near enough to ASCII.
  std::string bytes(start.substr(0, kRecognizeBytes));
  std::erase_if(bytes, [](char c) { return c == '\0' || static_cast<unsigned char>(c) >= 0x80; });
  std::ranges::replace(bytes, '\r', '\n');
  std::string text;
  std::string scratch;
  for (const std::string_view line : Split(bytes, '\n')) {
    if (!text.ends_with('\n')) text += '\n';
    AppendSqueezed(CleanLogLine(line, scratch), text);
  }
  return text;
}

bool Matches(const Signature& signature, std::string_view text) {
  return std::ranges::all_of(signature.marks, [&](std::string_view mark) {
    return text.find(mark) != std::string_view::npos;
  });
}

// Whether one of the first lines names both columns.
bool HasColumns(std::string_view text, const std::string& one, const std::string& other) {
  constexpr size_t kLines = 20;
  const std::vector<std::string_view> lines = Split(text, '\n');
  for (size_t i = 0; i < std::min(lines.size(), kLines); ++i) {
    std::string line = " " + Lower(lines[i]) + " ";
    std::ranges::replace_if(
        line, [](char c) { return c == ',' || c == ';' || c == '"' || c == '|'; }, ' ');
    if (line.find(" " + one + " ") != std::string::npos &&
        line.find(" " + other + " ") != std::string::npos && line.find(':') == std::string::npos) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<std::string> AdapterFor(std::string_view start) {
  const std::string text = Normalise(start);
  // A table's cells can hold any other format's words, so its first line has the first say.
  if (HasColumns(std::string_view(text).substr(0, text.find('\n', 1)), "test", "value") &&
      start.substr(0, start.find('\n')).find_first_of(",;\t") != std::string_view::npos) {
    return "csv-to-subunit";
  }
  for (const Signature& signature : kSignatures) {
    if (Matches(signature, text)) return std::string(signature.command);
  }
  for (const Signature& signature : kConsoles) {
    if (Matches(signature, text)) return std::string(signature.command);
  }
  if (HasColumns(text, "test", "value")) return "csv-to-subunit";
  if (HasColumns(text, "command", "mean")) return "hyperfine-to-subunit";
  return std::nullopt;
}

std::string AdapterForFolder(const std::string& path) {
  const auto has = [&](const char* name) { return FileExists(path + "/" + name); };
  const bool trace = has("metadata") || has("ust") || has("kernel") || has("ctf/metadata");
  return trace && !has("Testing/TAG") ? "ctf-to-subunit" : "ctest-to-subunit";
}

}  // namespace perfstream
