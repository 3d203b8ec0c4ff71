#include "profile/callgrind.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/lines.h"
#include "base/text.h"

namespace perfstream {
namespace {

class CallgrindFile {
 public:
  CallgrindFile(Input& input, CallGraph& graph, std::string& unit)
      : lines_(input), graph_(graph), unit_(unit), site_{graph.Function("", ""), graph.File("")} {}

  void Read() {
    for (std::string_view line; lines_.Next(line);) {
      line = Trim(line);
      if (line.empty() || line[0] == '#') continue;
      const size_t mark = line.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
      if (mark == 0) {
        ReadCost(line);
      } else if (mark != line.npos && line[mark] == '=') {
        ReadName(line.substr(0, mark), line.substr(mark + 1));
      } else if (mark != line.npos && line[mark] == ':') {
        ReadHeader(line.substr(0, mark), Words(line.substr(mark + 1)));
      } else {
        throw lines_.ErrorHere("this is no line of callgrind's: " + Quote(line));
      }
    }
    if (calls_ || (by_callgrind_ && !ended_)) throw lines_.ErrorHere("the profile is cut short");
  }

 private:
  using Names = std::map<std::string, std::string, std::less<>>;

  uint64_t Number(std::string_view word) const {
    const int base = Consume(word, "0x") ? 16 : 10;
    uint64_t number = 0;
    const auto [end, trouble] = std::from_chars(word.begin(), word.end(), number, base);
    if (trouble == std::errc() && end == word.end()) return number;
    throw lines_.ErrorHere("expected a number, not " + Quote(word));
  }

  void ReadHeader(std::string_view key, const std::vector<std::string_view>& words) {
    ended_ = key == "totals";
    if (words.empty()) return;
    if (key == "creator") by_callgrind_ = words[0].starts_with("callgrind-");
    if (key == "events") unit_ = words[0] == "Ir" ? "instructions" : words[0];
    if (key != "positions") return;
    positions_ = words.size();
    line_position_ = std::ranges::find(words, "line") - words.begin();
  }

  // A name is given once as "(3) name", and then as "(3)".
  std::string Expand(std::string_view text, Names& names) const {
    text = Trim(text);
    const size_t close = text.find_first_not_of("0123456789", 1);
    if (text.starts_with('(') && close != text.npos && close > 1 && text[close] == ')') {
      const std::string_view number = text.substr(0, close);
      if (close + 1 < text.size()) names[std::string(number)] = Trim(text.substr(close + 1));
      const auto found = names.find(number);
      if (found == names.end()) throw lines_.ErrorHere(Quote(text) + " was never given a name");
      text = found->second;
    }
    return std::string(text == "???" ? "" : text);
  }

  void ReadName(std::string_view key, std::string_view text) {
    if (key == "ob") {
      module_ = Expand(text, modules_);
    } else if (key == "cob") {
      callee_module_ = Expand(text, modules_);
    } else if (key == "fl" || key == "fi" || key == "fe") {
      site_.file = graph_.File(Expand(text, files_));
    } else if (key == "cfi" || key == "cfl" || key == "jfi") {
      Expand(text, files_);
    } else if (key == "fn") {
      site_.function = graph_.Function(module_, Expand(text, functions_));
    } else if (key == "cfn") {
      callee_ = graph_.Function(callee_module_.value_or(module_), Expand(text, functions_));
    } else if (key == "jfn") {
      Expand(text, functions_);
    } else if (key == "calls") {
      calls_ = Number(text.substr(0, text.find(' ')));
      callee_module_.reset();
    }
  }

  void ReadCost(std::string_view line) {
    if (unit_.empty()) throw lines_.ErrorHere("there are costs before the line 'events:'");
    const std::vector<std::string_view> words = Words(line);
    if (words.size() < positions_) throw lines_.ErrorHere("the line lacks a position");
    if (line_position_ < positions_) {
      std::string_view word = words[line_position_];
      if (Consume(word, "+")) {
        site_.line += Number(word);
      } else if (Consume(word, "-")) {
        site_.line -= Number(word);
      } else if (word != "*") {
        site_.line = Number(word);
      }
    }
    const double cost = words.size() > positions_ ? Number(words[positions_]) : 0;
    calls_ ? graph_.AddCalls(site_, callee_, *calls_, cost) : graph_.AddCost(site_, cost);
    calls_.reset();
  }

  LineReader lines_;
  CallGraph& graph_;
  std::string& unit_;
  Names modules_;
  Names files_;
  Names functions_;
  size_t positions_ = 1;
  size_t line_position_ = 0;
  std::string module_;
  CallGraph::Site site_;
  std::optional<std::string> callee_module_;
  uint32_t callee_ = 0;
  std::optional<double> calls_;  // The next line has their cost.
  bool by_callgrind_ = false;    // Other tools write the format too, and need not end with totals.
  bool ended_ = false;
};

}  // namespace

bool LooksLikeCallgrind(std::string_view start) {
  return start.starts_with("# callgrind format") || start.starts_with("events: ") ||
         start.find("\nevents: ") != start.npos;
}

void CallgrindReader::Add(Input& input) { CallgrindFile(input, graph_, unit_).Read(); }

}  // namespace perfstream
