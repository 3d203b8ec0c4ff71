#include "json/json_reader.h"

#include <algorithm>

#include "base/text.h"

namespace perfstream {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool StartsObject(std::string_view text) {
  if (!Consume(text, "{")) return false;
  text = Trim(text);
  return text.empty() || text[0] == '"' || text == "}";
}

bool StartsArray(std::string_view text) {
  if (!Consume(text, "[")) return false;
  text = Trim(text);
  return text.empty() || text == "]" || StartsObject(text);
}

// Follows the brackets of one line, and returns how much of it belongs to the value. A string left
// open ends the value too, for the parser to refuse.
size_t ScanLine(std::string_view line, size_t& depth) {
  for (size_t i = 0; i < line.size();) {
    if (line[i] == '"') {
      i = EndOfJsonString(line, i);
      if (i == kNowhere) depth = 0;
      continue;
    }
    const char c = line[i++];
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && --depth == 0) return i;
  }
  return line.size();
}

}  // namespace

JsonReader::JsonReader(Input& input, std::vector<std::string> keys, TextWatcher skipped)
    : lines_(input),
      keys_(std::move(keys)),
      skipped_(std::move(skipped)),
      file_(std::make_shared<std::string>(input.name())) {}

bool JsonReader::Next(Json& value) {
  while (!SkipToValue()) {
    if (skipped_ && !rest_.empty()) skipped_(rest_, lines_.number());
    if (!NextLine()) return false;
  }
  const size_t line = lines_.number();
  const size_t column = line_size_ - rest_.size();
  std::string text;
  for (size_t depth = 0;;) {
    const size_t length = ScanLine(rest_, depth);
    // With room for the padding that the parser adds, which would otherwise cost a copy.
    if (text.empty()) text.reserve(length + 64);
    text += rest_.substr(0, length);
    rest_.remove_prefix(length);
    if (text.size() > kMaxJsonBytes) {
      throw Error("{}:{}: a JSON value of more than {} MiB", *file_, line, kMaxJsonBytes >> 20);
    }
    if (depth == 0 || depth > kMaxJsonDepth || !NextLine()) break;
    text += '\n';
  }
  value = Json::Parse(std::move(text), file_, line, column);
  return true;
}

bool JsonReader::NextLine() {
  std::string_view line;
  const bool more = lines_.Next(line);
  rest_ = more ? CleanLogLine(line, scratch_) : std::string_view();
  line_size_ = rest_.size();
  return more;
}

bool JsonReader::SkipToValue() {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t,;"), rest_.size()));
  if (StartsObject(rest_) || StartsArray(rest_) || rest_.starts_with("[[[")) return true;
  // Such as {test: 1}, with its quotes lost or curled.
  const auto mentioned = [&](const std::string& key) { return rest_.find(key) != kNowhere; };
  const bool braced = rest_.starts_with('{') && rest_.find(':') < rest_.find('}');
  if (braced && std::ranges::any_of(keys_, mentioned)) return true;
  const size_t key = rest_.starts_with("window.BENCHMARK_DATA") ? rest_.size() : FindKey();
  if (key == kNowhere) return false;
  const size_t brace = rest_.substr(0, key).find('{');
  if (brace == kNowhere) {
    throw lines_.ErrorHere("damaged JSON: the start of this is missing: " + Quote(rest_));
  }
  // Text before the value may have braces of its own.
  const size_t object = rest_.substr(0, key).find("{\"");
  rest_.remove_prefix(object != kNowhere ? object : brace);
  if (object == kNowhere && key - brace < rest_.size()) {
    const size_t last = rest_.rfind('{', key - brace);
    if (StartsObject(rest_.substr(last))) rest_.remove_prefix(last);
  }
  return true;
}

// Where the first of the keys starts. Python's quotes count, so that they are refused by name.
size_t JsonReader::FindKey() const {
  for (size_t i = 0; i < rest_.size(); ++i) {
    if (rest_[i] != '"' && (rest_[i] != '\'' || i == 0 || rest_[i - 1] != '{')) continue;
    for (const std::string& key : keys_) {
      std::string_view after = rest_.substr(i + 1);
      if (Consume(after, key) && Consume(after, rest_.substr(i, 1)) &&
          Trim(after).starts_with(':')) {
        return i + 1;
      }
    }
  }
  return kNowhere;
}

bool MentionsAny(Input& input, const std::vector<std::string_view>& marks) {
  for (size_t size = 64 << 10; size <= kMaxFileBytes; size *= 4) {
    const std::string_view bytes = input.Peek(size).substr(0, size);
    const std::string text = DecodeText(bytes);
    if (std::ranges::any_of(marks, [&](auto mark) { return text.find(mark) != kNowhere; }))
      return true;
    if (bytes.size() < size) return false;
  }
  throw Error("{}: larger than the limit of {} MiB", input.name(), kMaxFileBytes >> 20);
}

}  // namespace perfstream
