#include "formats/tools/gobench.h"

#include <map>
#include <span>

#include "base/lines.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/common/common.h"
#include "json/json.h"
#include "model/units.h"

namespace perfstream {
namespace {

constexpr size_t kMaxNoteBytes = 1 << 16;
constexpr int64_t kMaxProcessors = 512;

using Fields = std::span<const std::string_view>;

bool IsBenchmarkName(std::string_view word) {
  return Consume(word, "Benchmark") && (word.empty() || word[0] < 'a' || word[0] > 'z');
}

// Where the value and unit pairs that end a line start, after a count of iterations; else 0.
size_t StartOfFigures(Fields words) {
  size_t start = words.size();
  while (start >= 3 && ParseNumber(words[start - 2]) && !ParseNumber(words[start - 1])) start -= 2;
  return start < words.size() && ParseInteger(words[start - 1]) ? start : 0;
}

// Reads the text of one `go test` after another.
class TextReader {
 public:
  TextReader(const LineReader& lines, ResultSink& sink, MetricDefaults& defaults)
      : lines_(lines), sink_(sink), defaults_(defaults) {}

  void SetPackage(std::string_view package) {
    if (package == package_) return;
    if (!package_.empty()) EndPackage();
    package_ = package;
  }

  void Read(std::string_view line) {
    const bool indented = line.starts_with("    ") || line.starts_with('\t');
    if (!indented) Release();
    said_fail_ = said_fail_ || line.starts_with("panic: ");
    if (line.find("--- ") != line.npos && ReadOutcome(line)) return;
    if (!ReadFraming(line) && !ReadResult(line) && (indented || line.starts_with("panic: "))) {
      Note(line);
    }
  }

  void Finish() {
    const bool unfinished = open_;
    EndPackage();
    if (!unfinished) return;
    if (!lines_.terminated() && last_result_line_ == lines_.number()) {
      throw lines_.ErrorHere("the output ends within a result; was go test killed?");
    }
    sink_.doubts().Warn(
        lines_.ErrorHere("the output ends without PASS or FAIL, so it may be cut short").what());
  }

 private:
  bool ReadFraming(std::string_view line) {
    for (const std::string_view key : {"goos", "goarch", "cpu"}) {
      std::string_view value = line;
      if (!Consume(value, key) || !Consume(value, ": ")) continue;
      labels_ = labels_.With("gobench_" + std::string(key), Trim(value));
      by_processors_.clear();
      open_ = true;
      return true;
    }
    if (Consume(line, "pkg: ")) {
      SetPackage(Trim(line));
      open_ = true;
      return true;
    }
    if (line.starts_with("Unit ")) ReadUnit(Words(line));
    if (!line.starts_with("ok ") && !line.starts_with("FAIL") && !line.starts_with("PASS")) {
      return false;
    }
    return ReadEnding(Words(line));
  }

  // "Unit hits/op better=higher".
  void ReadUnit(Fields words) {
    for (std::string_view word : words) {
      const auto better = Consume(word, "better=") ? ParseBetter(word) : std::nullopt;
      if (better) directions_[std::string(words[1])] = *better;
    }
  }

  // "PASS" or "FAIL" alone, and then "ok PACKAGE 0.3s" or "FAIL PACKAGE [build failed]".
  bool ReadEnding(Fields words) {
    const bool failed = words[0] == "FAIL";
    if (words.size() == 1 && (failed || words[0] == "PASS")) {
      // A last FAIL only repeats that of an earlier package.
      said_fail_ = said_fail_ || (failed && (open_ || !earlier_failed_));
      open_ = false;
      return true;
    }
    if (words.size() < 3 || (!failed && words[0] != "ok")) return false;
    const std::string_view end = words[2];
    if (!end.starts_with('[') && !end.starts_with('(') &&
        !ParseNumber(end.substr(0, end.size() - 1))) {
      return false;
    }
    SetPackage(words[1]);
    said_fail_ = said_fail_ || failed;
    if (end.starts_with('[') && failed) notes_ = Join({words.begin() + 2, words.end()}, " ");
    EndPackage();
    return true;
  }

  // "--- FAIL: NAME", whose messages come before it with -v, and else after it.
  bool ReadOutcome(std::string_view line) {
    const std::vector<std::string_view> words = Words(line.substr(line.find("--- ")));
    if (words.size() < 3 || (words[1] != "FAIL:" && words[1] != "SKIP:")) return false;
    if (words[1] == "SKIP:" && !IsBenchmarkName(words[2])) return true;
    Release();
    if (owed_ && name_ != words[2]) FailOwed();
    held_.push_back({std::string(words[2]), words[1] == "FAIL:" ? Status::kFail : Status::kSkip,
                     std::move(notes_)});
    notes_.clear();
    holding_ = true;
    owed_ = started_ = false;
    return true;
  }

  // A benchmark that prints splits its own line: the name comes first, and the figures later.
  bool ReadResult(std::string_view line) {
    const bool timed = line.find("ns/op") != line.npos;
    if (!started_ && !timed && !Trim(line).starts_with("Benchmark")) return false;
    const std::vector<std::string_view> words = Words(line);
    if (words.empty()) return false;
    const size_t start = StartOfFigures(words);
    const bool named = IsBenchmarkName(words[0]);
    if (start >= 2 && IsBenchmarkName(words[start - 2])) {
      Start(words[start - 2], false);
    } else if (named && (words.size() == 1 || line.find('\t') != line.npos)) {
      Start(words[0], line.find('\t') != line.npos);
    }
    const bool is_result =
        start > 0 && started_ && (named || timed || line.find('\t') != line.npos);
    if (is_result) {
      Add(Fields(words).subspan(start));
    } else if (timed && (named || start == 1)) {
      throw lines_.ErrorHere(named ? "expected NAME ITERATIONS VALUE UNIT..., not " + Quote(line)
                                   : "figures without a benchmark's name: " + Quote(line));
    }
    return is_result || named;
  }

  // With -v a name alone is announced too, even for a parent that has no figures of its own.
  void Start(std::string_view name, bool owed) {
    if (owed_ && name != name_) FailOwed();
    name_ = name;
    started_ = true;
    owed_ = owed;
    notes_.clear();
  }

  void FailOwed() {
    held_.push_back({name_, Status::kFail, notes_.empty() ? "it gave no result" : notes_});
    owed_ = started_ = false;
  }

  void Note(std::string_view line) {
    std::string& notes = holding_ ? held_.back().notes : notes_;
    if (notes.size() < kMaxNoteBytes) notes.append(Trim(line)).push_back('\n');
  }

  // The suffix -N is GOMAXPROCS, which differs between machines and is left out when it is 1.
  Result Named(std::string_view name) {
    const size_t dash = name.rfind('-');
    int64_t processors = dash == name.npos ? 1 : ParseInteger(name.substr(dash + 1)).value_or(1);
    if (processors < 2 || processors > kMaxProcessors || name[dash + 1] == '0') {
      processors = 1;
    } else {
      name = name.substr(0, dash);
    }
    Labels& labels = by_processors_[processors];
    if (labels.empty()) labels = labels_.With("gobench_procs", std::to_string(processors));
    return {.test = package_.empty() ? std::string(name) : package_ + "." + std::string(name),
            .labels = labels};
  }

  Metric MetricOf(const std::string& test, const std::string& unit, double value) {
    if (unit == "ns/op") return {"time", unit, Better::kLower, {value}};
    if (unit == "MB/s") return {"throughput", unit, Better::kHigher, {value}};
    if (unit == "B/op") return {"memory", unit, Better::kLower, {value}};
    if (unit == "allocs/op") return {"allocations", unit, Better::kLower, {value}};
    Metric metric = defaults_.Counter(test, unit, unit.find('/') == unit.npos ? "" : unit, {value});
    if (directions_.contains(unit)) metric.better = directions_[unit];
    return metric;
  }

  void Add(Fields figures) {
    EmitHeld();
    Result result = Named(name_);
    for (size_t i = 0; i < figures.size(); i += 2) {
      result.metrics.push_back(
          MetricOf(result.test, std::string(figures[i + 1]), ParseNumber(figures[i]).value_or(0)));
    }
    sink_.Add(std::move(result), runs_.Next(package_ + " " + name_));
    owed_ = started_ = false;
    last_result_line_ = lines_.number();
  }

  // A first benchmark can fail before its package is named, so it waits for that.
  void Release() {
    holding_ = false;
    if (!package_.empty()) EmitHeld();
  }

  void EmitHeld() {
    for (const Held& held : held_) {
      Result result = Named(held.name);
      result.status = held.status;
      Explain(result, held.notes.empty() ? "go test gave no reason" : held.notes);
      sink_.Add(std::move(result), runs_.Next(package_ + " " + held.name));
      failed_ = failed_ || held.status == Status::kFail;
    }
    held_.clear();
    holding_ = false;
  }

  void EndPackage() {
    if (owed_ || (started_ && (said_fail_ || open_))) FailOwed();
    EmitHeld();
    if (said_fail_ && !failed_) {
      Result result{.test = package_.empty() ? "go test" : package_,
                    .status = Status::kFail,
                    .labels = labels_};
      Explain(result, notes_.empty() ? "go test failed" : notes_);
      sink_.Add(std::move(result), 0);
    }
    earlier_failed_ = earlier_failed_ || said_fail_ || failed_;
    package_.clear();
    notes_.clear();
    open_ = said_fail_ = failed_ = started_ = false;
  }

  struct Held {
    std::string name;
    Status status;
    std::string notes;
  };

  const LineReader& lines_;
  ResultSink& sink_;
  MetricDefaults& defaults_;
  RunCounter runs_;
  Labels labels_;
  std::map<int64_t, Labels> by_processors_;
  std::map<std::string, Better> directions_;
  size_t last_result_line_ = 0;
  bool earlier_failed_ = false;

  std::string package_;
  bool open_ = false;       // its header has come, but not PASS or FAIL
  bool said_fail_ = false;  // go test did
  bool failed_ = false;     // one of our results did
  std::vector<Held> held_;
  bool holding_ = false;  // the last of those still takes notes

  std::string name_;
  bool started_ = false;
  bool owed_ = false;  // its result line has begun
  std::string notes_;
};

// `go test -json` wraps the text in events, which need not be whole lines.
class EventReader {
 public:
  explicit EventReader(TextReader& text) : text_(text) {}

  void Read(const Json& event) {
    const std::string package = event.Text("Package");
    std::string& pending = pending_[package];
    const size_t old_size = pending.size();
    pending += event.Text("Output");
    if (pending.find('\n', old_size) == pending.npos) return;
    const size_t end = pending.rfind('\n');
    if (!package.empty()) text_.SetPackage(package);
    for (const std::string_view line : Split(std::string_view(pending).substr(0, end), '\n')) {
      text_.Read(line);
    }
    pending.erase(0, end + 1);
  }

  void Finish() {
    for (const auto& [package, rest] : pending_) {
      if (!rest.empty()) text_.Read(rest);
    }
  }

 private:
  TextReader& text_;
  std::map<std::string, std::string> pending_;
};

}  // namespace

void ReadGobench(Input& input, ResultSink& sink, MetricDefaults& defaults) {
  LineReader lines(input);
  TextReader text(lines, sink, defaults);
  EventReader events(text);
  std::string scratch;
  for (std::string_view raw; lines.Next(raw);) {
    const std::string_view line = CleanLogLine(raw, scratch);
    if (line.starts_with("{\"") && line.find("\"Action\":") != line.npos) {
      events.Read(Json::Parse(std::string(line), input.name(), lines.number()));
    } else {
      text.Read(line);
    }
  }
  events.Finish();
  text.Finish();
}

}  // namespace perfstream
