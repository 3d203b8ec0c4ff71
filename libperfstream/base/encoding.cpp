#include "base/encoding.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <uchardet.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>

#include "base/error.h"
#include "base/text.h"

namespace perfstream {

std::string GuessEncoding(std::string_view bytes) {
  constexpr std::array<std::string_view, 16> kOtherScripts = {
      "WINDOWS-1251", "KOI8-R",       "IBM866",     "ISO-8859-5",   "MAC-CYRILLIC", "WINDOWS-1253",
      "ISO-8859-7",   "WINDOWS-1255", "ISO-8859-8", "WINDOWS-1256", "SHIFT_JIS",    "EUC-JP",
      "GB18030",      "BIG5",         "UHC",        "EUC-KR"};
  const std::unique_ptr<uchardet, decltype(&uchardet_delete)> detector(uchardet_new(),
                                                                       uchardet_delete);
  uchardet_handle_data(detector.get(), bytes.data(), bytes.size());
  uchardet_data_end(detector.get());
  const char* name = uchardet_get_charset(detector.get());
  return std::ranges::count(kOtherScripts, name) > 0 ? name : "WINDOWS-1252";
}

Decoder::Decoder(const std::string& encoding)
    : converter_(iconv_open("UTF-8", encoding.c_str())),
      unit_bytes_(encoding.starts_with("UTF-16") ? 2 : 1) {
  if (reinterpret_cast<intptr_t>(converter_) == -1) {
    throw Error("the encoding {} is not known here; save the file as UTF-8", Quote(encoding));
  }
}

Decoder::~Decoder() { iconv_close(converter_); }

size_t Decoder::Append(std::string_view bytes, std::string& out) {
  char* from = const_cast<char*>(bytes.data());
  size_t left = bytes.size();
  for (int trouble = 0; left > 0 && trouble != EINVAL;) {
    std::array<char, 16384> buffer;
    char* to = buffer.data();
    size_t room = buffer.size();
    trouble = iconv(converter_, &from, &left, &to, &room) == SIZE_MAX ? errno : 0;
    out.append(buffer.data(), to);
    if (trouble != EILSEQ) continue;
    out += "\ufffd";
    from += std::min(unit_bytes_, left);
    left -= std::min(unit_bytes_, left);
  }
  return bytes.size() - left;
}

std::optional<std::string> DecodeBase64(std::string_view text) {
  std::string bytes;
  if (!absl::Base64Unescape(ReplaceAll(text, "=", ""), &bytes)) return std::nullopt;
  return bytes;
}

std::string PercentEncode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool plain = absl::ascii_isalnum(c) || std::string_view("-._~").find(c) != text.npos;
    encoded += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return encoded;
}

std::string PercentDecode(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const bool escape = text.size() >= 3 && text[0] == '%' && absl::ascii_isxdigit(text[1]) &&
                        absl::ascii_isxdigit(text[2]);
    decoded += escape ? absl::HexStringToBytes({text.data() + 1, 2})[0] : text[0];
    text.remove_prefix(escape ? 3 : 1);
  }
  return decoded;
}

std::string EncodeBase64(std::string_view bytes) {
  return absl::Base64Escape({bytes.data(), bytes.size()});
}

}  // namespace perfstream
