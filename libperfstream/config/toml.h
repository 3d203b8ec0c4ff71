// Users' TOML files. Every error names the file and the line. Only toml.cpp sees toml++.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace perfstream {

constexpr size_t kMaxTomlBytes = size_t{16} << 20;

// A getter gives nothing for an absent key, and throws for a value of another type.
class TomlTable {
 public:
  static TomlTable Load(const std::string& path);
  static TomlTable Parse(std::string_view text, const std::string& name);

  // Refuses any other key, and suggests the nearest.
  void AllowOnly(const std::vector<std::string>& keys) const;

  std::vector<std::string> Keys() const;  // in the file's order
  bool Has(std::string_view key) const;
  bool IsList(std::string_view key) const;
  bool IsTable(std::string_view key) const;

  std::optional<std::string> String(std::string_view key) const;
  std::string RequiredString(std::string_view key) const;
  std::optional<double> Number(std::string_view key) const;  // finite
  std::optional<int64_t> Integer(std::string_view key) const;
  std::optional<bool> Boolean(std::string_view key) const;
  // A string, number or boolean, as text.
  std::optional<std::string> Text(std::string_view key) const;
  // A list of those, or a single one.
  std::vector<std::string> Texts(std::string_view key) const;
  // One of `words`, in any case, which are in the order of the enumeration.
  template <typename Enum = size_t>
  std::optional<Enum> Choice(std::string_view key, const std::vector<std::string>& words) const {
    return Has(key) ? std::optional(static_cast<Enum>(IndexAmong(key, words))) : std::nullopt;
  }
  std::optional<TomlTable> Table(std::string_view key) const;
  std::vector<TomlTable> Tables(std::string_view key) const;  // [[key]]

  std::string Where() const;  // "FILE:LINE" of the table
  // At the key's line, or the table's if the key is absent.
  Error ErrorAt(std::string_view key, std::string_view message) const;

 private:
  struct Node;
  explicit TomlTable(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  size_t IndexAmong(std::string_view key, const std::vector<std::string>& words) const;

  std::shared_ptr<const Node> node_;
};

// As a TOML string, quotes included.
std::string TomlString(std::string_view text);

}  // namespace perfstream
