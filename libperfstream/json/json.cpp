#include "json/json.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/number.h"
#include "base/text.h"

namespace perfstream {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

struct NonFinite {
  size_t offset;
  double value;
};

bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// Overwrites each bare nan or inf with a zero of the same width, which the parser accepts.
std::vector<NonFinite> HideNonFinite(std::string& text) {
  std::vector<NonFinite> hidden;
  for (size_t i = 0; i < text.size();) {
    if (text[i] == '"') {
      i = EndOfJsonString(text, i);
    } else if (IsLetter(text[i])) {
      const size_t start = i - (i > 0 && (text[i - 1] == '-' || text[i - 1] == '+') ? 1 : 0);
      const size_t word = i;
      while (i < text.size() && IsLetter(text[i])) ++i;
      if (i - word < 3) continue;
      if (const auto value = ParseNumber(std::string_view(text).substr(start, i - start))) {
        text.replace(start, i - start, i - start, ' ');
        text[i - 1] = '0';
        hidden.push_back({i - 1, *value});
      }
    } else {
      ++i;
    }
  }
  return hidden;
}

// Tells how far the parser has read, which its events do not.
struct Cursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at;
  const char** reached;

  const char& operator*() const { return *at; }
  Cursor& operator++() {
    *reached = ++at;
    return *this;
  }
  bool operator==(const Cursor& other) const { return at == other.at; }
};

}  // namespace

// Its lower-case methods are nlohmann-json's SAX interface.
class JsonBuilder {
 public:
  JsonBuilder(std::string text, std::shared_ptr<const std::string> file, size_t line, size_t column)
      : text_(std::move(text)),
        file_(std::move(file)),
        first_line_(line),
        first_column_(column),
        line_(line) {}

  Json Build() {
    hidden_ = HideNonFinite(text_);
    reached_ = counted_ = text_.data();
    nlohmann::json::sax_parse(Cursor{text_.data(), &reached_},
                              Cursor{text_.data() + text_.size(), &reached_}, this);
    return std::move(root_);
  }

  bool null() { return Scalar(Json::Type::kNull, 0, ""); }
  bool boolean(bool value) {
    return Scalar(Json::Type::kBoolean, value ? 1 : 0, value ? "true" : "false");
  }
  bool number_integer(int64_t value) {
    return Scalar(Json::Type::kNumber, static_cast<double>(value), std::to_string(value));
  }
  bool number_unsigned(uint64_t value) {
    if (next_hidden_ < hidden_.size() && text_.data() + hidden_[next_hidden_].offset < reached_) {
      return Scalar(Json::Type::kNumber, hidden_[next_hidden_++].value, "");
    }
    return Scalar(Json::Type::kNumber, static_cast<double>(value), std::to_string(value));
  }
  bool number_float(double value, const std::string& text) {
    // A label keeps its spelling (3.10), but a million samples need not.
    return Scalar(Json::Type::kNumber, value, key_.empty() ? std::string() : text);
  }
  bool string(std::string& text) { return Scalar(Json::Type::kString, 0, std::move(text)); }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool key(std::string& text) {
    key_ = std::move(text);
    return true;
  }
  bool start_object(size_t /*size*/) { return Open(Json::Type::kObject); }
  bool start_array(size_t /*size*/) { return Open(Json::Type::kArray); }
  bool end_object() { return end_array(); }
  bool end_array() {
    open_.pop_back();
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/, const std::exception& error) {
    if (position > text_.size()) {
      throw Error("{}:{}: the JSON that starts here is cut short", *file_, first_line_);
    }
    const std::string_view before(text_.data(), std::max<size_t>(position, 1) - 1);
    const size_t newline = before.rfind('\n');
    const size_t column = newline == kNowhere ? first_column_ + position : before.size() - newline;
    const size_t line = first_line_ + std::count(before.begin(), before.end(), '\n');
    throw Error("{}:{}:{}: not valid JSON: {}", *file_, line, column, Cause(error.what()));
  }

 private:
  std::string Cause(std::string_view message) const {
    if (message.find("unexpected number literal; expected string") != kNowhere) {
      return "a comma inside a number; write it without a locale's separators (LC_ALL=C)";
    }
    const size_t dash = message.find(" - ");
    message.remove_prefix(dash != kNowhere ? dash + 3 : message.find("] ") + 2);
    std::string cause(message.substr(0, std::min<size_t>(message.find("; last read"), 100)));
    if (!open_.empty() && open_.front()->line() != line_) {
      cause += fmt::format(" (in the value that starts on line {})", first_line_);
    }
    return cause;
  }

  Json& Add(Json::Type type) {
    // The last byte read may be the newline after a number.
    line_ += std::count(counted_, reached_ - 1, '\n');
    counted_ = reached_ - 1;
    Json& value = open_.empty() ? root_ : open_.back()->children_.emplace_back();
    value.type_ = type;
    value.line_ = static_cast<uint32_t>(line_);
    value.key_ = std::move(key_);
    value.file_ = file_;
    key_.clear();
    return value;
  }

  bool Scalar(Json::Type type, double number, std::string text) {
    Json& value = Add(type);
    value.number_ = number;
    value.text_ = std::move(text);
    return true;
  }

  bool Open(Json::Type type) {
    open_.push_back(&Add(type));
    if (open_.size() <= kMaxJsonDepth) return true;
    throw open_.back()->ErrorHere(fmt::format("JSON nested more than {} deep", kMaxJsonDepth));
  }

  std::string text_;
  std::shared_ptr<const std::string> file_;
  size_t first_line_;
  size_t first_column_;
  size_t line_;
  std::vector<NonFinite> hidden_;
  size_t next_hidden_ = 0;
  const char* reached_ = nullptr;
  const char* counted_ = nullptr;
  Json root_;
  std::vector<Json*> open_;
  std::string key_;
};

Json Json::Parse(std::string text, const std::string& name, size_t first_line) {
  return Parse(std::move(text), std::make_shared<std::string>(name), first_line, 0);
}

Json Json::Parse(std::string text, std::shared_ptr<const std::string> name, size_t first_line,
                 size_t first_column) {
  return JsonBuilder(std::move(text), std::move(name), first_line, first_column).Build();
}

bool Json::Boolean() const {
  if (type_ != Type::kBoolean) throw Expected("true or false");
  return number_ != 0;
}

double Json::Number() const {
  if (IsNumber()) return number_;
  if (IsNull()) return NAN;
  const auto parsed = type_ == Type::kString ? ParseNumber(text_) : std::nullopt;
  if (!parsed) throw Expected("a number");
  return *parsed;
}

uint64_t Json::Unsigned() const {
  uint64_t exact = 0;
  const char* end = text_.data() + text_.size();
  const auto parsed = std::from_chars(text_.data(), end, exact);
  if (parsed.ec == std::errc() && parsed.ptr == end) return exact;
  const bool whole = IsNumber() && number_ >= 0 && number_ < 1e19 && number_ == std::floor(number_);
  if (!whole) throw Expected("a whole number, not below 0");
  return static_cast<uint64_t>(number_);
}

const std::string& Json::String() const {
  if (type_ != Type::kString) throw Expected("a string");
  return text_;
}

std::string Json::Text() const {
  if (!IsScalar()) throw Expected("a string or a number");
  return IsNumber() && text_.empty() ? FormatExact(number_) : text_;
}

const std::vector<Json>& Json::Items() const {
  if (!IsArray()) throw Expected("an array");
  return children_;
}

const std::vector<Json>& Json::Members() const {
  if (!IsObject()) throw Expected("an object");
  return children_;
}

std::vector<double> Json::Numbers() const {
  std::vector<double> numbers;
  for (const Json& item : Items()) numbers.push_back(item.Number());
  return numbers;
}

const Json* Json::Find(std::string_view key) const {
  for (const Json& member : Members()) {
    if (member.key_ == key) return member.IsNull() ? nullptr : &member;
  }
  return nullptr;
}

const Json& Json::At(std::string_view key) const {
  if (const Json* member = Find(key)) return *member;
  throw ErrorHere(fmt::format("this object has no \"{}\"", key));
}

std::optional<double> Json::Number(std::string_view key) const {
  const Json* member = Find(key);
  return member ? std::optional(member->Number()) : std::nullopt;
}

std::string Json::Text(std::string_view key) const {
  const Json* member = Find(key);
  return member ? member->Text() : std::string();
}

const std::vector<Json>& Json::Items(std::string_view key) const {
  static const std::vector<Json> none;
  const Json* member = Find(key);
  return member ? member->Items() : none;
}

const std::vector<Json>& Json::Members(std::string_view key) const {
  static const std::vector<Json> none;
  const Json* member = Find(key);
  return member ? member->Members() : none;
}

void Json::RefuseRepeatedKeys() const {
  std::map<std::string_view, const Json*> seen;
  for (const Json& member : Members()) {
    const auto [first, added] = seen.emplace(member.key_, &member);
    if (added) continue;
    throw member.ErrorHere(
        fmt::format("{} was already given on line {}", Quote(member.key_), first->second->line_));
  }
}

Error Json::ErrorHere(std::string_view message) const {
  return Error("{}:{}: {}", file_ ? *file_ : "JSON", line_, message);
}

Error Json::Expected(std::string_view what) const {
  std::string found = IsArray() ? "an array" : IsObject() ? "an object" : "null";
  if (IsScalar() && !IsNull()) found = Quote(Text());
  const std::string subject = key_.empty() ? "this value" : Quote(key_);
  return ErrorHere(fmt::format("{} should be {}, not {}", subject, what, found));
}

size_t EndOfJsonString(std::string_view text, size_t quote) {
  for (size_t i = quote + 1; i < text.size(); ++i) {
    if (text[i] == '"') return i + 1;
    if (text[i] == '\\') ++i;
  }
  return kNowhere;
}

}  // namespace perfstream
