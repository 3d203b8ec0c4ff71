// Writes JSON. Nothing else in perfstream builds JSON text, so quoting and numbers have one rule.
//
//   JsonObject().Add("test", id).Add("samples", std::vector{1.5, 2.0}).text()
//
// A value is text, a boolean, a number, nullptr, an object, an array, or an optional or a vector of
// those. This needs no parser, so a program that only writes JSON loads no library for it.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace perfstream {

// JSON has no NaN or infinities, so they become the strings "NaN", "Infinity" and "-Infinity".
void AppendJsonNumber(double value, std::string& out);

template <typename Value>
void AppendJson(const Value& value, std::string& out) {
  if constexpr (std::same_as<Value, std::nullptr_t>) {
    out += "null";
  } else if constexpr (std::same_as<Value, bool>) {
    out += value ? "true" : "false";
  } else if constexpr (std::integral<Value>) {
    out += std::to_string(value);
  } else if constexpr (std::floating_point<Value>) {
    AppendJsonNumber(value, out);
  } else if constexpr (std::convertible_to<Value, std::string_view>) {
    AppendQuoted(value, out);
  } else if constexpr (requires { value.has_value(); }) {
    value ? AppendJson(*value, out) : AppendJson(nullptr, out);
  } else if constexpr (requires { value.text(); }) {
    out += value.text();
  } else {
    out += '[';
    for (size_t i = 0; i < value.size(); ++i) AppendJson(value[i], out += i > 0 ? ", " : "");
    out += ']';
  }
}

template <typename Value>
std::string JsonText(const Value& value) {
  std::string text;
  AppendJson(value, text);
  return text;
}

class JsonArray {
 public:
  template <typename Value>
  JsonArray& Add(const Value& value) {
    text_.replace(text_.size() - 1, 1, empty() ? "" : ", ");
    AppendJson(value, text_);
    text_ += ']';
    return *this;
  }

  bool empty() const { return text_.size() == 2; }
  const std::string& text() const { return text_; }

 private:
  std::string text_ = "[]";
};

class JsonObject {
 public:
  template <typename Value>
  JsonObject& Add(std::string_view key, const Value& value) {
    AppendQuoted(key, Reopen());
    AppendJson(value, text_ += ": ");
    text_ += '}';
    return *this;
  }

  // Leaves out an empty text, optional, vector, object or array, and a number that is zero.
  template <typename Value>
  JsonObject& AddIfAny(std::string_view key, const Value& value) {
    if constexpr (std::convertible_to<Value, std::string_view>) {
      return std::string_view(value).empty() ? *this : Add(key, value);
    } else if constexpr (requires { value.empty(); }) {
      return value.empty() ? *this : Add(key, value);
    } else {
      return value ? Add(key, value) : *this;
    }
  }

  // Adds the members of `other`.
  JsonObject& Merge(const JsonObject& other);

  bool empty() const { return text_.size() == 2; }
  const std::string& text() const { return text_; }

 private:
  std::string& Reopen();

  std::string text_ = "{}";
};

}  // namespace perfstream
