#include "config/toml.h"

#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

#include "base/lines.h"
#include "base/number.h"
#include "base/text.h"

namespace perfstream {

struct TomlTable::Node {
  std::shared_ptr<const toml::table> root;
  const toml::table* table;
  std::string file;
};

namespace {

constexpr int kMaxKeyDepth = 64;

// toml++ recurses once for each dot of a key, without a limit.
void RefuseDeepKeys(std::string_view text, const std::string& name) {
  size_t number = 0;
  for (const std::string_view line : Split(text, '\n')) {
    ++number;
    int dots = 0;
    char quote = 0;
    for (const char c : line) {
      if (c == quote) {
        quote = 0;
      } else if (quote == 0 && (c == '"' || c == '\'')) {
        quote = c;
      } else if (quote == 0 && c == '#') {
        break;
      } else if (quote == 0 && (c == ',' || c == '=')) {
        dots = 0;
      } else if (quote == 0 && c == '.' && ++dots > kMaxKeyDepth) {
        throw Error("{}:{}: a key is nested deeper than the limit of {}", name, number,
                    kMaxKeyDepth);
      }
    }
  }
}

std::optional<std::string> TextOf(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* number = node.as_floating_point()) return FormatExact(number->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  return std::nullopt;
}

template <typename Value>
std::optional<Value> Exact(const TomlTable& owner, const toml::table& table, std::string_view key,
                           std::string_view kind) {
  const toml::node* node = table.get(key);
  if (!node) return std::nullopt;
  if (std::optional<Value> value = node->value_exact<Value>()) return value;
  throw owner.ErrorAt(key, fmt::format("{} must be {}", Quote(key), kind));
}

}  // namespace

TomlTable TomlTable::Load(const std::string& path) {
  Input input = Input::Open(path);
  return Parse(ReadText(input, kMaxTomlBytes), input.name());
}

TomlTable TomlTable::Parse(std::string_view text, const std::string& name) {
  RefuseDeepKeys(text, name);
  try {
    const auto root = std::make_shared<const toml::table>(toml::parse(text));
    return TomlTable(std::make_shared<const Node>(Node{root, root.get(), name}));
  } catch (const toml::parse_error& error) {
    throw Error("{}:{}:{}: {}", name, error.source().begin.line, error.source().begin.column,
                error.description());
  }
}

void TomlTable::AllowOnly(const std::vector<std::string>& keys) const {
  for (const std::string& key : Keys()) {
    if (std::find(keys.begin(), keys.end(), key) != keys.end()) continue;
    const std::string hint = Suggestion(key, keys);
    throw ErrorAt(key, "unknown key " + Quote(key) +
                           (hint.empty() ? "; the keys here are " + Join(keys, ", ") : hint));
  }
}

std::vector<std::string> TomlTable::Keys() const {
  std::vector<const toml::key*> found;
  for (const auto& [key, value] : *node_->table) found.push_back(&key);
  std::sort(found.begin(), found.end(), [](const toml::key* a, const toml::key* b) {
    return a->source().begin < b->source().begin;
  });
  std::vector<std::string> keys;
  keys.reserve(found.size());
  for (const toml::key* key : found) keys.emplace_back(key->str());
  return keys;
}

bool TomlTable::Has(std::string_view key) const { return node_->table->contains(key); }

bool TomlTable::IsList(std::string_view key) const { return (*node_->table)[key].is_array(); }

bool TomlTable::IsTable(std::string_view key) const { return (*node_->table)[key].is_table(); }

std::optional<std::string> TomlTable::String(std::string_view key) const {
  return Exact<std::string>(*this, *node_->table, key, "a string, in quotes");
}

std::string TomlTable::RequiredString(std::string_view key) const {
  if (std::optional<std::string> text = String(key)) return *text;
  throw ErrorAt(key, Quote(key) + " is missing");
}

std::optional<double> TomlTable::Number(std::string_view key) const {
  if (const auto* integer = (*node_->table)[key].as_integer()) return integer->get();
  const auto number = Exact<double>(*this, *node_->table, key, "a number, without quotes");
  if (number && !std::isfinite(*number)) throw ErrorAt(key, Quote(key) + " must be finite");
  return number;
}

std::optional<int64_t> TomlTable::Integer(std::string_view key) const {
  return Exact<int64_t>(*this, *node_->table, key, "a whole number");
}

std::optional<bool> TomlTable::Boolean(std::string_view key) const {
  return Exact<bool>(*this, *node_->table, key, "true or false");
}

std::optional<std::string> TomlTable::Text(std::string_view key) const {
  const toml::node* node = node_->table->get(key);
  if (!node) return std::nullopt;
  if (std::optional<std::string> text = TextOf(*node)) return text;
  throw ErrorAt(key, Quote(key) + " must be a string, a number, true or false");
}

std::vector<std::string> TomlTable::Texts(std::string_view key) const {
  if (!Has(key)) return {};
  if (!IsList(key)) return {*Text(key)};
  std::vector<std::string> texts;
  for (const toml::node& element : *(*node_->table)[key].as_array()) {
    const std::optional<std::string> text = TextOf(element);
    if (!text) throw ErrorAt(key, Quote(key) + " must be a list of strings or numbers");
    texts.push_back(*text);
  }
  return texts;
}

size_t TomlTable::IndexAmong(std::string_view key, const std::vector<std::string>& words) const {
  const std::string word = RequiredString(key);
  std::vector<std::string> quoted;
  for (const std::string& known : words) {
    if (known == Lower(word)) return quoted.size();
    quoted.push_back(TomlString(known));
  }
  throw ErrorAt(key, fmt::format("{} is {}, not one of {}{}", Quote(key), Quote(word),
                                 Join(quoted, ", "), Suggestion(word, words)));
}

std::optional<TomlTable> TomlTable::Table(std::string_view key) const {
  if (!Has(key)) return std::nullopt;
  if (!IsTable(key))
    throw ErrorAt(key, Quote(key) + " must be a table, such as { key = \"value\" }");
  return TomlTable(std::make_shared<const Node>(
      Node{node_->root, (*node_->table)[key].as_table(), node_->file}));
}

std::vector<TomlTable> TomlTable::Tables(std::string_view key) const {
  std::vector<TomlTable> tables;
  if (!Has(key)) return tables;
  const toml::array* list = (*node_->table)[key].as_array();
  if (!list || (!list->empty() && !list->is_array_of_tables())) {
    throw ErrorAt(key, fmt::format("write each {} under a line [[{}]]", key, key));
  }
  for (const toml::node& element : *list) {
    tables.push_back(TomlTable(
        std::make_shared<const Node>(Node{node_->root, element.as_table(), node_->file})));
  }
  return tables;
}

std::string TomlTable::Where() const {
  return fmt::format("{}:{}", node_->file, node_->table->source().begin.line);
}

Error TomlTable::ErrorAt(std::string_view key, std::string_view message) const {
  const toml::node* node = node_->table->get(key);
  return Error("{}:{}: {}", node_->file, (node ? node : node_->table)->source().begin.line,
               message);
}

std::string TomlString(std::string_view text) {
  std::string quoted;
  AppendQuoted(text, quoted);
  return quoted;
}

}  // namespace perfstream
