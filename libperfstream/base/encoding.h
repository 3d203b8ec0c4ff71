// Turning bytes into text: uchardet names an encoding, and iconv(3) converts from it. Readers do
// not come here, but use LineReader or ReadText (base/lines.h).
//
// No detector can tell the Latin code pages apart from one "µs" or "café": uchardet names another
// one for up to half of short Western lines, and ICU for a few in a hundred. So we ask uchardet
// only for the other scripts, and all Latin text is Windows-1252.
#pragma once

#include <iconv.h>

#include <optional>
#include <string>
#include <string_view>

namespace perfstream {

// The encoding of bytes that are not UTF-8, as iconv names it.
std::string GuessEncoding(std::string_view bytes);

// Converts to UTF-8, a piece at a time.
class Decoder {
 public:
  explicit Decoder(const std::string& encoding);  // Throws if iconv does not know it.
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  // Returns the number of bytes used, which leaves out an unfinished last character. What the
  // encoding does not define becomes U+FFFD.
  size_t Append(std::string_view bytes, std::string& out);

 private:
  iconv_t converter_;
  size_t unit_bytes_;
};

// Ignores white space and padding, of which CTest writes too much. Nothing if the text is not
// base64.
std::optional<std::string> DecodeBase64(std::string_view text);
std::string EncodeBase64(std::string_view bytes);

// For a query's value or a segment of a path. Decoding leaves a % that starts no escape as it is.
std::string PercentEncode(std::string_view text);
std::string PercentDecode(std::string_view text);

}  // namespace perfstream
