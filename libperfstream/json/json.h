// Other tools' JSON. Every error names the file and the line. Only json.cpp sees nlohmann-json.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace perfstream {

constexpr size_t kMaxJsonDepth = 100;
constexpr size_t kMaxJsonBytes = size_t{256} << 20;  // of one top-level value

// A getter throws for a value of another type. To those that take a key, null is absent.
class Json {
 public:
  enum class Type : uint8_t { kNull, kBoolean, kNumber, kString, kArray, kObject };

  // Exactly one value. Bare nan, inf and Infinity are numbers, in any case and with any sign.
  static Json Parse(std::string text, const std::string& name, size_t first_line = 1);
  // For many values of one file.
  static Json Parse(std::string text, std::shared_ptr<const std::string> name, size_t first_line,
                    size_t first_column);

  bool IsNull() const { return type_ == Type::kNull; }
  bool IsNumber() const { return type_ == Type::kNumber; }
  bool IsArray() const { return type_ == Type::kArray; }
  bool IsObject() const { return type_ == Type::kObject; }
  bool IsScalar() const { return !IsArray() && !IsObject(); }
  const std::string& key() const { return key_; }  // in the object that holds it
  size_t line() const { return line_; }

  bool Boolean() const;
  double Number() const;  // also from a string such as "NaN"; null is NaN
  uint64_t Unsigned() const;
  const std::string& String() const;
  std::string Text() const;  // of any scalar; null is empty
  const std::vector<Json>& Items() const;
  const std::vector<Json>& Members() const;  // in the file's order
  std::vector<double> Numbers() const;

  const Json* Find(std::string_view key) const;
  const Json& At(std::string_view key) const;  // throws if it is absent
  bool Has(std::string_view key) const { return IsObject() && Find(key) != nullptr; }
  std::optional<double> Number(std::string_view key) const;
  std::string Text(std::string_view key) const;  // these three are empty if it is absent
  const std::vector<Json>& Items(std::string_view key) const;
  const std::vector<Json>& Members(std::string_view key) const;

  void RefuseRepeatedKeys() const;

  // "FILE:LINE: MESSAGE".
  Error ErrorHere(std::string_view message) const;

 private:
  friend class JsonBuilder;
  Error Expected(std::string_view what) const;

  Type type_ = Type::kNull;
  uint32_t line_ = 0;
  double number_ = 0;
  std::string key_;
  std::string text_;
  std::vector<Json> children_;
  std::shared_ptr<const std::string> file_;
};

// Just past the string that opens at `quote`, or npos.
size_t EndOfJsonString(std::string_view text, size_t quote);

}  // namespace perfstream
