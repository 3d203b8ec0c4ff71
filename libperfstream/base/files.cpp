#include "base/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/io.h"
#include "base/utf8.h"

namespace perfstream {

namespace fs = std::filesystem;

std::string ReadFile(const std::string& path) {
  Input input = Input::Open(path);
  return ReadAll(input);
}

std::optional<std::string> ReadFileIfAny(const std::string& path) {
  try {
    return ReadFile(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string EndOfFile(const std::string& path, size_t bytes) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return "";
  const off_t start =
      std::max<off_t>(0, lseek(descriptor, 0, SEEK_END) - static_cast<off_t>(bytes));
  std::string text(bytes, '\0');
  text.resize(std::max<ssize_t>(0, pread(descriptor, text.data(), bytes, start)));
  close(descriptor);
  if (const size_t line_end = text.find('\n'); start > 0 && line_end < text.size() / 2) {
    text.erase(0, line_end + 1);
  }
  return ValidUtf8(text);
}

void WriteFile(const std::string& path, std::string_view bytes) {
  Output output = Output::Create(path);
  output.Write(bytes);
  output.Flush();
}

bool FileExists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool IsDirectory(const std::string& path) {
  std::error_code failure;
  return fs::is_directory(path, failure);
}

bool IsEmptyDirectory(const std::string& path) {
  std::error_code failure;
  return fs::directory_iterator(path, failure) == fs::directory_iterator() && !failure;
}

void MakeDirectories(const std::string& path) {
  std::error_code failure;
  fs::create_directories(path, failure);
  if (failure) throw Error("cannot create {}: {}", path, failure.message());
}

void MakeEmptyDirectory(const std::string& path) {
  MakeDirectories(path);
  if (!IsEmptyDirectory(path)) throw Error("{} is not empty", path);
}

std::vector<std::string> ListDirectory(const std::string& path, std::string_view ending) {
  std::vector<std::string> names;
  std::error_code failure;
  for (fs::directory_iterator entry(path, failure), end; entry != end; entry.increment(failure)) {
    const std::string name = entry->path().filename();
    if (name.ends_with(ending)) names.push_back(name.substr(0, name.size() - ending.size()));
  }
  std::ranges::sort(names);
  return names;
}

std::string AbsolutePath(const std::string& path) {
  std::error_code failure;
  const fs::path absolute = fs::absolute(path, failure);
  if (failure) throw Error("cannot find {}: {}", path, failure.message());
  const fs::path resolved = fs::weakly_canonical(absolute, failure);
  return failure ? absolute : resolved;
}

std::string DirectoryOf(const std::string& path) {
  const fs::path parent = fs::path(path).parent_path();
  return parent.empty() ? "." : parent;
}

std::string FileStem(const std::string& path) { return fs::path(path).stem(); }

}  // namespace perfstream
