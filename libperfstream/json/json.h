// A parsed JSON value, which knows its file and line so that every error can name them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"

namespace perfstream {

constexpr size_t kMaxJsonDepth = 100;
constexpr size_t kMaxJsonBytes = size_t{256} << 20;  // of one top-level value

// The value that Parse returns owns the text, and all that it hands out lasts as long as it does.
// A getter throws for a value of another type. To those that take a key, null is absent.
class Json {
 public:
  // Exactly one object or array. Bare nan, inf and Infinity are numbers, in any case and with any
  // sign.
  static Json Parse(std::string text, const std::string& name, size_t first_line = 1);
  // For many values of one file.
  static Json Parse(std::string text, std::shared_ptr<const std::string> name, size_t first_line,
                    size_t first_column);

  Json() = default;
  Json(Json&& other) noexcept : node_(std::exchange(other.node_, {})) {}
  Json& operator=(Json&& other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~Json() {
    if (node_.owns_source) DeleteSource();
  }

  bool IsNull() const { return node_.type == kNull; }
  bool IsNumber() const { return node_.type == kNumber; }
  bool IsString() const { return node_.type == kString; }
  bool IsArray() const { return node_.type == kArray; }
  bool IsObject() const { return node_.type == kObject; }
  bool IsScalar() const { return !IsArray() && !IsObject(); }
  std::string_view key() const;  // in the object that holds it
  size_t line() const;

  bool Boolean() const;
  double Number() const;  // also from a string such as "NaN"; null is NaN
  uint64_t Unsigned() const;
  std::string_view String() const;
  std::string_view Spelling() const;  // of any scalar, so 3.10 keeps its zero; null is empty
  std::string Text() const { return std::string(Spelling()); }
  std::span<const Json> Items() const;
  std::span<const Json> Members() const;  // in the file's order
  std::vector<double> Numbers() const;

  const Json* Find(std::string_view key) const;
  const Json& At(std::string_view key) const;  // throws if it is absent
  const Json& AtEvenIfNull(std::string_view key) const;
  bool Has(std::string_view key) const { return IsObject() && Find(key) != nullptr; }
  std::optional<double> Number(std::string_view key) const;
  std::string Text(std::string_view key) const;  // these three are empty if it is absent
  std::span<const Json> Items(std::string_view key) const;
  std::span<const Json> Members(std::string_view key) const;

  void RefuseRepeatedKeys() const;

  // "FILE:LINE: MESSAGE".
  Error ErrorHere(std::string_view message) const;

 private:
  friend class JsonParser;
  struct Source;
  enum Type : uint32_t { kNull, kBoolean, kNumber, kString, kArray, kObject };

  // A large file has millions of these, so they are kept to 32 bytes.
  struct Node {
    const Source* source;
    const void* data;  // a scalar's characters, or the values within a container
    uint32_t size;
    uint32_t key_start;
    uint32_t key_size;
    uint32_t lines_before : 28;
    Type type : 3;
    uint32_t owns_source : 1;
  };

  void DeleteSource() const;
  Error Expected(std::string_view what) const;

  Node node_{};
};

// Just past the string that opens at `quote`, or npos.
size_t EndOfJsonString(std::string_view text, size_t quote);

}  // namespace perfstream
