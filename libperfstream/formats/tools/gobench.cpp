// Go prints a benchmark's name when it starts and its figures when it ends, and whatever the
// benchmark prints lands in between. So figures are read from the end of a line, and a name that
// never gets its figures is a failure.
//
// A result is written at once, unless it must wait for its package's name or for the names that
// explain its suffix (gobench_names.h). Those behind it then wait too, to keep their order.
#include "formats/tools/gobench.h"

#include <algorithm>
#include <deque>
#include <map>
#include <span>
#include <utility>

#include "base/lines.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/common/common.h"
#include "formats/common/resolution.h"
#include "formats/common/unread_lines.h"
#include "formats/tools/gobench_names.h"
#include "json/json.h"
#include "model/units.h"

namespace perfstream {
namespace {

constexpr size_t kMaxNoteBytes = 1 << 16;
constexpr size_t kMaxWaitingResults = 10000;

using Fields = std::span<const std::string_view>;

bool IsBenchmarkName(std::string_view word) {
  return Consume(word, "Benchmark") && (word.empty() || word[0] < 'a' || word[0] > 'z');
}

// The name before a line's figures. Beside figures it may go on in lower case, as in the files of
// Go's own bent, and beside a time it may be glued to what the benchmark printed.
std::string_view NameAmong(Fields words, bool timed) {
  for (const std::string_view word : {words.back(), words.front()}) {
    const size_t at = word.find("Benchmark");
    if (at == word.npos) continue;
    if (timed) return word.substr(at);
    const bool is_prose = word == "Benchmarks" || word == "Benchmarked" || word == "Benchmarking";
    if (at == 0 && !is_prose && word.data() == words.back().data()) return word;
  }
  return {};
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
      : lines_(lines), sink_(sink), defaults_(defaults), unread_(lines, sink.doubts()) {}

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
    if (ReadFraming(line) || ReadResult(line)) return;
    ReadSetting(line);
    if (indented || line.starts_with("panic: ")) {
      Note(line);
    } else if (!open_) {
      // Within a package's output, go test itself goes on to say that it failed.
      unread_.AddIfCrash(line);
    }
  }

  void FailPackage(std::string_view package) { said_fail_ = said_fail_ || package == package_; }

  // Writes the results that wait, or only those that need wait no longer.
  void Emit(bool all) {
    while (!waiting_.empty() && (all || !names_.IsUndecided(waiting_.front().name))) {
      Write(waiting_.front());
      waiting_.pop_front();
    }
    holding_ = false;
  }

  void Finish() {
    const bool unfinished = open_;
    EndPackage();
    if (!unfinished) return;
    if (!lines_.terminated() && last_result_line_ == lines_.number()) {
      throw lines_.ErrorHere("the output ends within a result; was go test killed?");
    }
    WarnOfCut();
  }

 private:
  // A benchmark's figures, as pairs of value and unit, or its failure.
  struct Outcome {
    std::string name;
    Status status;
    std::string notes;
    std::vector<std::string> figures;
  };

  struct Setting {
    std::string first_value;
    bool in_header = false;
  };

  void WarnOfCut() {
    if (std::exchange(warned_of_cut_, true)) return;
    sink_.doubts().Warn(
        lines_.ErrorHere("the output ends without PASS or FAIL, so it may be cut short").what());
  }

  void SetLabel(std::string_view key, std::string_view value) {
    if (!names_.empty()) EndNames();
    labels_ = labels_.With(LabelKey("gobench_" + std::string(key)), value);
    by_processors_.clear();
  }

  // Go's format lets a line such as "toolchain: tip" describe the results after it, but any program
  // prints such lines. So one becomes a label only when it tells results apart: its key came before
  // any result, and now has another value.
  void ReadSetting(std::string_view line) {
    const size_t colon = line.find(": ");
    if (started_ || colon == line.npos || line[0] < 'a' || line[0] > 'z') return;
    const std::string key(line.substr(0, colon));
    const std::string_view value = Trim(line.substr(colon + 1));
    if (Words(key).size() != 1 || Words(value).size() != 1) return;
    for (const std::string_view of_run : {"date", "time", "stamp", "seed", "pid", "run"}) {
      if (key.ends_with(of_run)) return;
    }
    if (last_result_line_ == 0) settings_[key] = {std::string(value), open_};
    const auto setting = settings_.find(key);
    // What a benchmark prints before the header, it prints again between its results.
    if (setting == settings_.end() || (open_ && !setting->second.in_header)) return;
    SetLabel(key, value == setting->second.first_value ? "" : value);
  }

  bool ReadFraming(std::string_view line) {
    for (const std::string_view key : {"goos", "goarch", "cpu"}) {
      std::string_view value = line;
      if (!Consume(value, key) || !Consume(value, ": ")) continue;
      if (key == "goos" && open_ && !names_.empty()) WarnOfCut();
      SetLabel(key, Trim(value));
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
      if (!names_.empty() && !failed) EndNames();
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
    waiting_.push_back({std::string(words[2]), words[1] == "FAIL:" ? Status::kFail : Status::kSkip,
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
    const bool tabbed = line.find('\t') != line.npos;
    const std::string_view name =
        start >= 2 ? NameAmong(Fields(words).first(start - 1), timed) : "";
    if (!name.empty()) {
      Start(name, false);
    } else if (named && (words.size() == 1 || tabbed)) {
      Start(words[0], tabbed);
    }
    const bool is_result = start > 0 && started_ && (!name.empty() || named || timed || tabbed);
    if (is_result) {
      Add(Fields(words).subspan(start));
    } else if (timed && (named || start == 1)) {
      throw lines_.ErrorHere(named ? "expected NAME ITERATIONS VALUE UNIT..., not " + Quote(line)
                                   : "figures without a benchmark's name: " + Quote(line));
    } else if (named ? !tabbed && words.size() > 2 && ParseInteger(words[1])
                     : timed && (start > 0 || !IsSpace(line[0]))) {
      unread_.Add(line);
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
    waiting_.push_back({name_, Status::kFail, notes_.empty() ? "it gave no result" : notes_});
    owed_ = started_ = false;
  }

  void Note(std::string_view line) {
    std::string& notes = holding_ ? waiting_.back().notes : notes_;
    if (notes.size() < kMaxNoteBytes) notes.append(Trim(line)).push_back('\n');
  }

  std::string IdOf(std::string_view name) const {
    return package_.empty() ? std::string(name) : package_ + "." + std::string(name);
  }

  // The number of processors differs between machines, so it is a label and no part of the id.
  Result NewResult(std::string_view printed_name) {
    const GoName name = names_.Split(printed_name);
    Labels& labels = by_processors_[name.processors];
    if (labels.empty()) labels = labels_.With("gobench_procs", std::to_string(name.processors));
    Result result{.test = IdOf(name.benchmark), .labels = labels};
    const std::string_view former = SplitAtSuffix(printed_name).benchmark;
    if (former != name.benchmark) result.former_test = IdOf(former);
    return result;
  }

  Metric MetricOf(const std::string& test, const std::string& text, const std::string& unit) {
    const double value = ParseNumber(text).value_or(0);
    if (unit == "B/op") return {"memory", unit, Better::kLower, {value}};
    if (unit == "allocs/op") return {"allocations", unit, Better::kLower, {value}};
    Metric metric{"time", unit, Better::kLower, {value}};
    if (unit == "MB/s") {
      metric = {"throughput", unit, Better::kHigher, {value}};
    } else if (unit != "ns/op") {
      metric = defaults_.Counter(test, unit, unit.find('/') == unit.npos ? "" : unit, {value});
      if (directions_.contains(unit)) metric.better = directions_[unit];
    }
    metric.resolution = ResolutionOf(text, metric.unit);
    return metric;
  }

  void Add(Fields figures) {
    names_.Add(name_);
    waiting_.push_back({name_, Status::kSuccess, "", {figures.begin(), figures.end()}});
    Emit(waiting_.size() > kMaxWaitingResults);
    owed_ = started_ = false;
    last_result_line_ = lines_.number();
  }

  // A first benchmark can fail before its package is named, so it waits for that.
  void Release() {
    holding_ = false;
    if (!package_.empty()) Emit(false);
  }

  void Write(const Outcome& outcome) {
    Result result = NewResult(outcome.name);
    result.status = outcome.status;
    for (size_t i = 0; i < outcome.figures.size(); i += 2) {
      result.metrics.push_back(MetricOf(result.test, outcome.figures[i], outcome.figures[i + 1]));
    }
    if (outcome.status != Status::kSuccess) {
      Explain(result, outcome.notes.empty() ? "go test gave no reason" : outcome.notes);
    }
    sink_.Add(std::move(result), runs_.Next(package_ + " " + outcome.name));
    failed_ = failed_ || outcome.status == Status::kFail;
  }

  void EndNames() {
    Emit(true);
    if (names_.guessed()) {
      sink_.doubts().Note(
          fmt::format("{}: the numbers that end the names{} are taken for those of -cpu; "
                      "if they are sizes, write size=8 and not size-8",
                      lines_.name(), package_.empty() ? "" : " in " + package_));
    }
    names_ = {};
  }

  void EndPackage() {
    if (owed_ || (started_ && (said_fail_ || open_))) FailOwed();
    EndNames();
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

  const LineReader& lines_;
  ResultSink& sink_;
  MetricDefaults& defaults_;
  UnreadLines unread_;
  RunCounter runs_;
  std::map<std::string, Setting> settings_;
  bool warned_of_cut_ = false;
  Labels labels_;
  std::map<int64_t, Labels> by_processors_;
  std::map<std::string, Better> directions_;
  size_t last_result_line_ = 0;
  bool earlier_failed_ = false;

  std::string package_;
  bool open_ = false;       // its header has come, but not PASS or FAIL
  bool said_fail_ = false;  // go test did
  bool failed_ = false;     // one of our results did
  GoNames names_;
  std::deque<Outcome> waiting_;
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
    // A package's last lines of text come before this, unless they were lost.
    if (event.Text("Action") == "fail" && event.Text("Test").empty()) text_.FailPackage(package);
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
  try {
    for (std::string_view raw; lines.Next(raw);) {
      const std::string_view line = CleanLogLine(raw, scratch);
      if (line.starts_with("{\"") && line.find("\"Action\":") != line.npos) {
        events.Read(Json::Parse(std::string(line), input.name(), lines.number()));
      } else {
        text.Read(line);
      }
    }
    events.Finish();
  } catch (const OutputError&) {
    throw;
  } catch (const Error&) {
    text.Emit(true);
    throw;
  }
  text.Finish();
}

}  // namespace perfstream
