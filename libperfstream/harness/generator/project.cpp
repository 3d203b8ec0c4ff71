#include "generator/project.h"
#include "base/files.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <kainjow/mustache.hpp>
#include <set>

#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "config/toml.h"
#include "model/units.h"
#include "process/program.h"
#include "process/scratch.h"

namespace perfstream {
namespace {

namespace mustache = kainjow::mustache;

constexpr size_t kMostDependencies = 3;
// A section starts with # or ^, so this bounds their nesting, and with it the library's recursion.
constexpr int kMostSectionMarks = 1000;
constexpr int kDeepestExtension = 8;

// SplitMix64. The standard library's distributions differ from one compiler to the next.
class Random {
 public:
  Random(int64_t seed, std::string_view purpose) : state_(StableHash(purpose, seed)) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

 private:
  uint64_t state_;
};

// Lines of letters and digits, which fit in a comment of any language.
std::string Content(Random random, size_t size) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz012345";
  std::string text(size, '\n');
  uint64_t bits = 0;
  for (size_t i = 0; i + 1 < size; ++i) {
    bits = i % 8 == 0 ? random.Next() : bits >> 8;
    if (i % 64 != 63) text[i] = kLetters[bits % kLetters.size()];
  }
  return text;
}

// Mustache itself would take a misspelt name as empty.
class StrictContext : public mustache::context<std::string> {
 public:
  const mustache::data* get(const std::string& name) const override {
    if (const mustache::data* found = context::get(name)) return found;
    throw Error("nothing is called {} here", Quote(name));
  }
  const mustache::data* get_partial(const std::string&) const override {
    throw Error("partials are not supported");
  }
};

// A line that holds only a section's tag is to leave no trace, but the library leaves a blank line
// for a section that is skipped.
std::string JoinTagLines(std::string_view source) {
  std::string joined;
  while (!source.empty()) {
    const std::string_view line =
        source.substr(0, std::min(source.find('\n'), source.size() - 1) + 1);
    const std::string_view tag = Trim(line);
    const bool alone =
        tag.starts_with("{{") && tag.find_first_of("#^/") == 2 && tag.find("}}") == tag.size() - 2;
    joined += alone ? tag : line;
    source.remove_prefix(line.size());
  }
  return joined;
}

class Text {
 public:
  Text(const TomlTable& table, const std::string& key)
      : table_(table), key_(key), parsed_(Source(table, key)) {
    if (!parsed_.is_valid()) throw table.ErrorAt(key, parsed_.error_message());
    parsed_.set_custom_escape([](const std::string& text) { return text; });
  }

  std::string Render(StrictContext& names) {
    try {
      return parsed_.render(names);
    } catch (const Error& error) {
      throw Problem(error.what());
    }
  }
  Error Problem(std::string_view message) const { return table_.ErrorAt(key_, message); }

 private:
  static std::string Source(const TomlTable& table, const std::string& key) {
    if (!table.Has(key)) throw table.ErrorAt(key, fmt::format("a file needs a '{}'", key));
    const std::string source = table.String(key).value_or("");
    if (std::ranges::count(source, '^') + std::ranges::count(source, '#') > kMostSectionMarks) {
      throw table.ErrorAt(key, fmt::format("a text may hold {} of # and ^", kMostSectionMarks));
    }
    return JoinTagLines(source);
  }

  TomlTable table_;
  std::string key_;
  mustache::mustache parsed_;
};

enum class Each { kProject, kElement, kFile };

struct Entry {
  Each each;
  std::string pattern;
  Text path;
  Text text;
};

std::string Locate(const std::string& name) {
  if (name.find_first_of("/.") != std::string::npos) return name;
  std::string shipped = fmt::format("{}/templates/{}.toml", DataDirectory(), name);
  if (FileExists(shipped)) return shipped;
  throw Error("there is no template {}; give a file, or one of those in {}/templates{}",
              Quote(name), DataDirectory(),
              Suggestion(name, ListDirectory(DataDirectory() + "/templates", ".toml")));
}

std::vector<Entry> LoadTemplate(const std::string& path, int depth = 0) {
  const TomlTable file = TomlTable::Load(path);
  file.AllowOnly({"extends", "file"});
  std::vector<Entry> entries;
  if (const std::optional<std::string> name = file.String("extends")) {
    if (depth == kDeepestExtension) throw file.ErrorAt("extends", "templates extend in a circle");
    const std::string base = Locate(*name);
    const std::string folder = base.starts_with('/') ? "" : path.substr(0, path.rfind('/') + 1);
    entries = LoadTemplate(folder + base, depth + 1);
  }
  std::vector<Entry> own;
  for (const TomlTable& table : file.Tables("file")) {
    table.AllowOnly({"each", "path", "text"});
    own.push_back(
        {table.Choice<Each>("each", {"project", "element", "file"}).value_or(Each::kProject),
         table.RequiredString("path"), Text(table, "path"), Text(table, "text")});
    const Entry& entry = own.back();
    std::erase_if(entries,
                  [&](const Entry& inherited) { return inherited.pattern == entry.pattern; });
  }
  entries.insert(entries.end(), own.begin(), own.end());
  if (entries.empty()) throw file.ErrorAt("file", "the template has no [[file]]");
  return entries;
}

std::string Numbered(char prefix, size_t index) { return fmt::format("{}{}", prefix, index + 1); }

mustache::data List(char prefix, const std::vector<size_t>& indices) {
  mustache::data list(mustache::data::type::list);
  for (const size_t index : indices) {
    mustache::data item("name", Numbered(prefix, index));
    item.set("last", index == indices.back());
    list.push_back(item);
  }
  return list;
}

std::vector<size_t> Range(size_t count) {
  std::vector<size_t> indices(count);
  for (size_t i = 0; i < count; ++i) indices[i] = i;
  return indices;
}

class Writer {
 public:
  Writer(std::vector<Entry> entries, const ProjectSize& scale, std::string directory)
      : entries_(std::move(entries)), scale_(scale), directory_(std::move(directory)) {}

  void WriteProject() {
    const std::vector<std::vector<size_t>> graph = Dependencies(scale_);
    std::vector<bool> needed(graph.size());
    for (const std::vector<size_t>& dependencies : graph) {
      for (const size_t index : dependencies) needed[index] = true;
    }
    std::vector<size_t> targets = Range(graph.size());
    std::erase_if(targets, [&](size_t index) { return needed[index]; });

    mustache::data project("elements", List('e', Range(graph.size())));
    project.set("targets", List('e', targets));
    project.set("files", List('f', Range(scale_.files)));
    names_.push(&project);
    Write(Each::kProject);
    for (size_t i = 0; i < graph.size(); ++i) WriteElement(Numbered('e', i), graph[i]);
    names_.pop();
  }

  // The directory was empty.
  void Undo() const {
    for (const std::string& top : tops_) RemoveTree(directory_ + "/" + top);
  }

 private:
  void WriteElement(const std::string& name, const std::vector<size_t>& dependencies) {
    mustache::data element("element", name);
    element.set("dependencies", List('e', dependencies));
    element.set("has_dependencies", !dependencies.empty());
    names_.push(&element);
    Write(Each::kElement);
    for (int64_t i = 0; i < scale_.files; ++i) {
      mustache::data file("file", Numbered('f', i));
      file.set("content", Content(Random(scale_.seed, name + Numbered('f', i)), scale_.size));
      names_.push(&file);
      Write(Each::kFile);
      names_.pop();
    }
    names_.pop();
  }

  void Write(Each each) {
    for (Entry& entry : entries_) {
      if (entry.each != each) continue;
      const std::string path = entry.path.Render(names_);
      const std::vector<std::string_view> parts = Split(path, '/');
      const auto strays = [](std::string_view part) {
        return part.empty() || part == "." || part == "..";
      };
      if (parts.empty() || std::ranges::any_of(parts, strays) ||
          path.find('\0') != std::string::npos) {
        throw entry.path.Problem(Quote(path) + " is not a plain path inside the project");
      }
      const std::string file = directory_ + "/" + path;
      if (FileExists(file)) throw entry.path.Problem(Quote(path) + " would be written twice");
      tops_.emplace(parts[0]);
      if (std::string folder = DirectoryOf(file); folder != last_folder_) {
        MakeDirectories(last_folder_ = std::move(folder));
      }
      WriteFile(file, entry.text.Render(names_));
    }
  }

  std::vector<Entry> entries_;
  ProjectSize scale_;
  std::string directory_;
  StrictContext names_;
  std::string last_folder_;
  std::set<std::string> tops_;
};

void CheckScale(const ProjectSize& scale) {
  if (scale.elements < 1 || scale.elements > kMaxElements) {
    throw Error("--elements must be from 1 to {}", kMaxElements);
  }
  if (scale.files < 1 || scale.files > std::min(kMaxElements, kMaxFiles / scale.elements)) {
    throw Error("--files must be from 1 to {}, and at most {} in all", kMaxElements, kMaxFiles);
  }
}

}  // namespace

int64_t ParseSize(std::string_view text) {
  const double bytes = Quantity::Parse(text).value_or(Quantity{NAN}).In("B").value_or(NAN);
  if (!(bytes >= 0 && bytes <= kMaxGeneratedFileBytes)) {
    throw Error("--size must be like 512, 4kB or 1MiB, and at most 1GiB, not {}", Quote(text));
  }
  return std::llround(bytes);
}

std::vector<std::vector<size_t>> Dependencies(const ProjectSize& scale) {
  std::vector<std::vector<size_t>> graph(scale.elements);
  Random random(scale.seed, "dependencies");
  for (size_t i = 1; i < graph.size() && scale.shape != Shape::kWide; ++i) {
    std::set<size_t> chosen;
    for (size_t left = 1 + random.Next() % kMostDependencies; left > 0; --left) {
      chosen.insert(scale.shape == Shape::kChain ? i - 1 : random.Next() % i);
    }
    graph[i].assign(chosen.begin(), chosen.end());
  }
  return graph;
}

void GenerateProject(const std::string& name, const ProjectSize& scale,
                     const std::string& directory) {
  CheckScale(scale);
  Writer writer(LoadTemplate(Locate(name)), scale, directory);
  MakeEmptyDirectory(directory);
  try {
    writer.WriteProject();
  } catch (const Error&) {
    writer.Undo();
    throw;
  }
}

}  // namespace perfstream
