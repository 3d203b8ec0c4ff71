// Finds the JSON in a file or a log.
#pragma once

#include <functional>

#include "base/lines.h"
#include "json/json.h"

namespace perfstream {

// The objects and arrays of an input, each as soon as it ends, on one line or many. Colour codes,
// time stamps and the text around them are skipped.
class JsonReader {
 public:
  // Text is never skipped if it holds one of `keys` as a JSON key: it is read from its first brace,
  // or refused as damaged.
  // `skipped` is shown the other text, a line at a time.
  using TextWatcher = std::function<void(std::string_view text, size_t line)>;
  JsonReader(Input& input, std::vector<std::string> keys, TextWatcher skipped = nullptr);

  bool Next(Json& value);

 private:
  bool NextLine();
  bool SkipToValue();
  size_t FindKey() const;

  LineReader lines_;
  std::vector<std::string> keys_;
  TextWatcher skipped_;
  std::shared_ptr<const std::string> file_;
  std::string scratch_;
  std::string_view rest_;  // of the current line
  size_t line_size_ = 0;
};

// Whether the input's text holds one of `marks`. It reads only as far as it must, and consumes
// nothing, so that a reader can choose between JSON and a console's output without a copy of
// either.
bool MentionsAny(Input& input, const std::vector<std::string_view>& marks);

}  // namespace perfstream
