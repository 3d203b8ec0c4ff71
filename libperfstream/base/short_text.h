// Comparing and assigning the short fields of a result, where a call to memcmp costs more than the
// work. Most fields repeat from one result to the next.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace perfstream {

// Compares the first and the last word, which may overlap.
template <typename Word>
bool SameEnds(const char* a, const char* b, size_t size) {
  const auto load = [](const char* at) {
    Word word = 0;
    std::memcpy(&word, at, sizeof word);
    return word;
  };
  return load(a) == load(b) && load(a + size - sizeof(Word)) == load(b + size - sizeof(Word));
}

inline bool SameText(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  if (size > 32) return a == b;
  if (size > 16) {
    return SameEnds<uint64_t>(a.data() + size - 16, b.data() + size - 16, 16) &&
           SameEnds<uint64_t>(a.data(), b.data(), 16);
  }
  if (size >= 8) return SameEnds<uint64_t>(a.data(), b.data(), size);
  if (size >= 4) return SameEnds<uint32_t>(a.data(), b.data(), size);
  return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a.back() == b.back());
}

inline void AssignText(std::string& field, std::string_view text) {
  if (SameText(field, text)) return;
  if (field.size() != text.size()) field.resize(text.size());
  text.copy(field.data(), text.size());
}

}  // namespace perfstream
