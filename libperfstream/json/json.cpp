#include "json/json.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "base/number.h"
#include "base/text.h"
#include "json/source.h"

namespace perfstream {

Json Json::Parse(std::string text, const std::string& name, size_t first_line) {
  return Parse(std::move(text), std::make_shared<std::string>(name), first_line, 0);
}

void Json::DeleteSource() const { delete node_.source; }

std::string_view Json::key() const {
  return {node_.source ? node_.source->text.data() + node_.key_start : nullptr, node_.key_size};
}

size_t Json::line() const {
  return node_.source ? node_.source->first_line + node_.lines_before : 0;
}

bool Json::Boolean() const {
  if (node_.type != kBoolean) throw Expected("true or false");
  return Spelling() == "true";
}

double Json::Number() const {
  if (IsNull()) return NAN;
  const std::optional<double> parsed = IsScalar() ? ParseNumber(Spelling()) : std::nullopt;
  if (!parsed && !IsNumber()) throw Expected("a number");
  // A valid number fails only by being too small for a double.
  return parsed.value_or(0);
}

uint64_t Json::Unsigned() const {
  uint64_t exact = 0;
  const std::string_view text = IsScalar() ? Spelling() : "";
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), exact);
  if (parsed.ec == std::errc() && parsed.ptr == text.data() + text.size()) return exact;
  const double number = IsNumber() ? Number() : -1;
  if (number >= 0 && number < 1e19 && number == std::floor(number))
    return static_cast<uint64_t>(number);
  throw Expected("a whole number, not below 0");
}

std::string_view Json::String() const {
  if (!IsString()) throw Expected("a string");
  return Spelling();
}

std::string_view Json::Spelling() const {
  if (!IsScalar()) throw Expected("a string or a number");
  return {static_cast<const char*>(node_.data), node_.size};
}

std::span<const Json> Json::Items() const {
  if (!IsArray()) throw Expected("an array");
  return {static_cast<const Json*>(node_.data), node_.size};
}

std::span<const Json> Json::Members() const {
  if (!IsObject()) throw Expected("an object");
  return {static_cast<const Json*>(node_.data), node_.size};
}

std::vector<double> Json::Numbers() const {
  std::vector<double> numbers;
  numbers.reserve(Items().size());
  for (const Json& item : Items()) numbers.push_back(item.Number());
  return numbers;
}

const Json* Json::Find(std::string_view key) const {
  for (const Json& member : Members()) {
    if (member.node_.key_size != key.size() || member.key() != key) continue;
    return member.IsNull() ? nullptr : &member;
  }
  return nullptr;
}

const Json& Json::At(std::string_view key) const {
  if (const Json* member = Find(key)) return *member;
  throw ErrorHere(fmt::format("this object has no \"{}\"", key));
}

const Json& Json::AtEvenIfNull(std::string_view key) const {
  const std::span<const Json> members = Members();
  const auto member = std::ranges::find(members, key, &Json::key);
  return member != members.end() ? *member : At(key);
}

std::optional<double> Json::Number(std::string_view key) const {
  const Json* member = Find(key);
  return member ? std::optional(member->Number()) : std::nullopt;
}

std::string Json::Text(std::string_view key) const {
  const Json* member = Find(key);
  return member ? member->Text() : std::string();
}

std::span<const Json> Json::Items(std::string_view key) const {
  const Json* member = Find(key);
  return member ? member->Items() : std::span<const Json>();
}

std::span<const Json> Json::Members(std::string_view key) const {
  const Json* member = Find(key);
  return member ? member->Members() : std::span<const Json>();
}

void Json::RefuseRepeatedKeys() const {
  std::unordered_map<std::string_view, size_t> lines;
  for (const Json& member : Members()) {
    const auto [first, added] = lines.emplace(member.key(), member.line());
    if (added) continue;
    throw member.ErrorHere(
        fmt::format("{} was already given on line {}", Quote(member.key()), first->second));
  }
}

Error Json::ErrorHere(std::string_view message) const {
  return Error("{}:{}: {}", node_.source ? *node_.source->file : "JSON", line(), message);
}

Error Json::Expected(std::string_view what) const {
  std::string found = IsArray() ? "an array" : IsObject() ? "an object" : "null";
  if (IsScalar() && !IsNull()) found = Quote(Text());
  const std::string subject = key().empty() ? "this value" : Quote(key());
  return ErrorHere(fmt::format("{} should be {}, not {}", subject, what, found));
}

size_t EndOfJsonString(std::string_view text, size_t quote) {
  for (size_t i = quote + 1; i < text.size(); ++i) {
    if (text[i] == '"') return i + 1;
    if (text[i] == '\\') ++i;
  }
  return text.npos;
}

}  // namespace perfstream
