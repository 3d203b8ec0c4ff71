// Json::Parse. This is the only file that sees simdjson, whose header is slow to compile.
//
// Errors must name a line, even those that a reader finds later; a label such as 3.10 must keep its
// spelling; and Python and C write NaN and Infinity bare. simdjson's DOM allows none of these, as
// it keeps neither positions nor text. Its On-Demand interface has both, but can be read only once
// and in order, which would spread through every reader. So one On-Demand pass checks the whole
// text and builds a small tree that points into it.

#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "base/number.h"
#include "base/text.h"
#include "json/source.h"

namespace perfstream {

namespace ondemand = simdjson::ondemand;

class JsonParser {
 public:
  JsonParser(Json::Source& source, size_t first_column)
      : source_(source), size_(source.text.size()), first_column_(first_column) {
    source.text.append(simdjson::SIMDJSON_PADDING, ' ');
    text_ = {source.text.data(), size_};
    line_end_ = text_.find('\n');
  }

  Json Parse() {
    // Lines of JSON share their buffers, but those of a large text must not outlast it.
    thread_local Buffers shared;
    Buffers own;
    Buffers& buffers = size_ < (size_t{1} << 20) ? shared : own;
    parser_ = &buffers.parser;
    open_ = &buffers.open;
    open_->clear();
    const auto error = buffers.parser.iterate(text_, source_.text.size()).get(document_);
    if (error == simdjson::UNCLOSED_STRING || error == simdjson::UNESCAPED_CHARS) FindBadString();
    if (error) Fail(error == simdjson::EMPTY ? size_ : 0, simdjson::error_message(error));
    Add(Take(document_.get_value(), "expected an object or an array"), {}, 1);
    if (!document_.current_location().error()) Fail(Position(), "text follows the value");
    return std::move(open_->back());
  }

 private:
  struct Buffers {
    ondemand::parser parser;
    std::vector<Json> open;
  };

  // Adds a value to the end of `open_`, where it waits until its container is complete.
  void Add(ondemand::value value, std::string_view key, size_t depth) {
    const std::string_view token = Trim(value.raw_json_token());
    const size_t start = value.raw_json_token().data() - text_.data();
    MoveTo(start);
    const uint32_t lines_before = lines_;
    const char first = token.empty() ? ' ' : token[0];
    Json::Node node{.data = token.data(), .size = static_cast<uint32_t>(token.size())};
    if (first == '{' || first == '[') {
      node = Container(value, first == '{', depth);
    } else if (first == '"') {
      const std::string_view text =
          Unescape(Take(value.get_raw_json_string(), "expected a string"));
      node = {
          .data = text.data(), .size = static_cast<uint32_t>(text.size()), .type = Json::kString};
    } else if (token == "null") {
      node.size = 0;
    } else if (token == "true" || token == "false") {
      node.type = Json::kBoolean;
    } else if (!value.get_double().error() || !std::isfinite(ParseNumber(token).value_or(0))) {
      node.type = Json::kNumber;
    } else {
      Fail(start, "expected a value, not " + Quote(token));
    }
    node.source = &source_;
    node.key_start = key.empty() ? 0 : key.data() - text_.data();
    node.key_size = key.size();
    node.lines_before = lines_before;
    open_->emplace_back().node_ = node;
  }

  Json::Node Container(ondemand::value value, bool is_object, size_t depth) {
    if (depth > kMaxJsonDepth) {
      throw Error("{}:{}: JSON nested more than {} deep", *source_.file,
                  source_.first_line + lines_, kMaxJsonDepth);
    }
    const size_t before = open_->size();
    if (is_object) {
      for (auto member : Take(value.get_object(), "expected an object")) {
        ondemand::field field = Take(member, "expected \"KEY\": VALUE, a comma or '}'");
        const std::string_view key = Unescape(field.key());
        Add(field.value(), key, depth + 1);
      }
    } else {
      for (auto item : Take(value.get_array(), "expected an array")) {
        Add(Take(item, "expected a comma or ']'"), {}, depth + 1);
      }
    }
    const size_t count = open_->size() - before;
    Json* values = std::pmr::polymorphic_allocator<Json>(&source_.values).allocate(count);
    std::uninitialized_move_n(open_->data() + before, count, values);
    open_->resize(before);
    return {.data = values,
            .size = static_cast<uint32_t>(count),
            .type = is_object ? Json::kObject : Json::kArray};
  }

  // A string is never longer than its escaped form, so it can take that one's place.
  std::string_view Unescape(ondemand::raw_json_string raw) {
    const size_t start = raw.raw() - text_.data();
    MoveTo(start);
    std::string_view text = text_.substr(start, text_.find('"', start) - start);
    if (text.find('\\') == text.npos) return text;
    auto* scratch =
        std::pmr::polymorphic_allocator<uint8_t>(&source_.values)
            .allocate(EndOfJsonString(text_, start - 1) - start + simdjson::SIMDJSON_PADDING);
    if (parser_->unescape(raw, scratch).get(text))
      Fail(start - 1, "a string has an invalid escape");
    return {source_.text.data() + start, text.copy(source_.text.data() + start, text.size())};
  }

  template <typename Value>
  Value Take(simdjson::simdjson_result<Value> result, std::string_view cause) {
    Value value;
    // NOLINTNEXTLINE(performance-move-const-arg): get is declared only for rvalues.
    if (!std::move(result).get(value)) return value;
    const size_t at = Position();
    const bool grouped = at > 0 && text_[at - 1] == ',' && ParseInteger(text_.substr(at, 3));
    Fail(at, grouped ? "a comma inside a number; write it without a locale's separators (LC_ALL=C)"
                     : cause);
  }

  size_t Position() {
    const char* at = nullptr;
    return document_.current_location().get(at) ? size_ : at - text_.data();
  }

  void MoveTo(size_t position) {
    for (; line_end_ < position; line_end_ = text_.find('\n', line_start_)) {
      line_start_ = line_end_ + 1;
      ++lines_;
    }
  }

  // simdjson says only that there is one.
  void FindBadString() {
    for (size_t start = text_.find('"'), end; start != text_.npos; start = text_.find('"', end)) {
      end = EndOfJsonString(text_, start);
      const std::string_view string = text_.substr(start, end - start);
      if (end == text_.npos || string.find('\n') != string.npos) {
        Fail(start, "a string has no end, or is cut short");
      }
      if (std::ranges::any_of(string, [](unsigned char c) { return c < ' '; })) {
        Fail(start, "a string holds a tab or another control character");
      }
    }
  }

  // The column is that of the last character of the word or number at `position`.
  [[noreturn]] void Fail(size_t position, std::string_view cause) {
    const size_t end = text_.find_first_of(" \t\n,:{}[]\"", position);
    if (end == text_.npos) {
      throw Error("{}:{}: the JSON that starts here is cut short", *source_.file,
                  source_.first_line);
    }
    MoveTo(position);
    const size_t column =
        std::max(end, position + 1) - line_start_ + (lines_ > 0 ? 0 : first_column_);
    throw Error(
        "{}:{}:{}: not valid JSON: {}{}", *source_.file, source_.first_line + lines_, column, cause,
        lines_ > 0 ? fmt::format(" (in the value that starts on line {})", source_.first_line)
                   : "");
  }

  Json::Source& source_;
  const size_t size_;
  const size_t first_column_;
  std::string_view text_;  // without the padding
  ondemand::parser* parser_ = nullptr;
  ondemand::document document_;
  std::vector<Json>* open_ = nullptr;
  uint32_t lines_ = 0;  // that end before the position reached
  size_t line_start_ = 0;
  size_t line_end_ = 0;
};

Json Json::Parse(std::string text, std::shared_ptr<const std::string> name, size_t first_line,
                 size_t first_column) {
  auto source = std::make_unique<Source>();
  source->text = std::move(text);
  source->file = std::move(name);
  source->first_line = first_line;
  Json root = JsonParser(*source, first_column).Parse();
  root.node_.source = source.release();
  root.node_.owns_source = 1;
  return root;
}

}  // namespace perfstream
