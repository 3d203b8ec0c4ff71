#include "base/lines.h"

#include <cstdint>

#include "base/text.h"
#include "base/utf8.h"

namespace perfstream {
namespace {

// Bytes that are no UTF-8 are taken for Windows-1252.
void RepairUtf8(std::string_view text, std::string& out) {
  constexpr std::u16string_view kFrom0x80 =
      u"€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";
  out.clear();
  while (!text.empty()) {
    const size_t length = Utf8Length(text);
    const auto byte = static_cast<uint8_t>(text[0]);
    if (length > 0) {
      out += text.substr(0, length);
    } else {
      AppendUtf8(byte < 0xa0 ? kFrom0x80[byte - 0x80] : byte, out);
    }
    text.remove_prefix(length > 0 ? length : 1);
  }
}

// Returns the number of bytes used, which leaves out an unfinished character.
size_t DecodeUtf16(std::string_view bytes, bool big_endian, std::string& out) {
  const auto unit = [&](size_t at) -> char32_t {
    return static_cast<uint8_t>(bytes[at + (big_endian ? 0 : 1)]) << 8 |
           static_cast<uint8_t>(bytes[at + (big_endian ? 1 : 0)]);
  };
  size_t at = 0;
  for (; at + 2 <= bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xfc00) == 0xd800) {
      if (at + 4 > bytes.size()) break;
      if ((unit(at + 2) & 0xfc00) == 0xdc00) {
        at += 2;
        code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
      }
    }
    AppendUtf8(code >= 0xd800 && code <= 0xdfff ? 0xfffd : code, out);
  }
  return at;
}

size_t EscapeLength(std::string_view text) {
  if (text.starts_with("\x1b[8mha:")) {  // a Jenkins console note, hidden up to the reset
    const size_t end = text.find('\x1b', 1);
    return end == text.npos ? text.size() : end;
  }
  if (text.starts_with("\x1b]")) {
    const size_t end = text.find_first_of("\a\x1b", 2);
    return end == text.npos ? text.size() : end + (text[end] == '\a' ? 1 : 0);
  }
  const char first_final = text.starts_with("\x1b[") ? '@' : '0';
  size_t at = first_final == '@' ? 2 : 1;
  while (at < text.size() && text[at] >= ' ' && text[at] < first_final) ++at;
  return std::min(at + 1, text.size());
}

// In `shape`, 9 stands for any digit.
bool ConsumeShape(std::string_view& text, std::string_view shape) {
  if (text.size() < shape.size()) return false;
  for (size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == '9' ? text[i] < '0' || text[i] > '9' : text[i] != shape[i]) return false;
  }
  text.remove_prefix(shape.size());
  return true;
}

// "10:15:00 ", "2024-03-05T10:15:00.0000000Z " or "[2024-03-05T10:15:00.000Z] ". A bare clock in
// brackets stays, since BuildStream prints durations so.
std::string_view WithoutTimeStamp(std::string_view line) {
  std::string_view rest = line;
  const bool bracketed = Consume(rest, "[");
  const bool dated = ConsumeShape(rest, "9999-99-99T");
  if ((bracketed && !dated) || !ConsumeShape(rest, "99:99:99")) return line;
  if (ConsumeShape(rest, ".9")) {
    while (ConsumeShape(rest, "9")) {
    }
  }
  for (const std::string_view zone : {"Z", "+99:99", "-99:99", "+9999", "-9999"}) {
    if (dated && ConsumeShape(rest, zone)) break;
  }
  if ((bracketed && !Consume(rest, "]")) || (!rest.empty() && !Consume(rest, " "))) return line;
  // GitLab's runner adds the number of the stream.
  if (dated && !ConsumeShape(rest, "99O ")) ConsumeShape(rest, "99E ");
  return rest;
}

}  // namespace

void LineReader::DetectEncoding() {
  const std::string_view start = input_.Peek(2);
  const bool little_bom = start.starts_with("\xff\xfe");
  const bool big_bom = start.starts_with("\xfe\xff");
  const bool half_empty = start.size() >= 4 && (start[0] == 0) != (start[1] == 0) &&
                          (start[0] == 0) == (start[2] == 0) && (start[1] == 0) == (start[3] == 0);
  encoding_ = Encoding::kUtf8;
  if (little_bom || (half_empty && start[1] == 0)) encoding_ = Encoding::kUtf16Little;
  if (big_bom || (half_empty && start[0] == 0)) encoding_ = Encoding::kUtf16Big;
}

bool LineReader::Refill() {
  if (encoding_ == Encoding::kUnknown) DetectEncoding();
  text_.erase(0, start_);
  start_ = 0;
  const size_t before = text_.size();
  do {
    const std::string_view bytes = input_.buffered().substr(0, 64 << 10);
    if (encoding_ == Encoding::kUtf8) {
      text_ += bytes;
      input_.Skip(bytes.size());
    } else {
      input_.Skip(DecodeUtf16(bytes, encoding_ == Encoding::kUtf16Big, text_));
    }
  } while (text_.size() == before && input_.Fill());
  return text_.size() > before;
}

bool LineReader::Next(std::string_view& line) {
  // After a CR, further CRs and one LF belong to the same line end: adb writes CR CR LF.
  while (after_return_ && (start_ < text_.size() || Refill())) {
    after_return_ = text_[start_] == '\r';
    if (after_return_ || text_[start_] == '\n') ++start_;
  }
  size_t length = 0;
  bool ended = false;
  while (!ended && (start_ + length < text_.size() || Refill())) {
    // In pieces, or a file whose lines end in CR would be searched to its end for each.
    const std::string_view piece = std::string_view(text_).substr(start_ + length, 512);
    const std::string_view to_feed = piece.substr(0, piece.find('\n'));
    const size_t plain = std::min(to_feed.find('\r'), to_feed.size());
    length += plain;
    ended = plain < piece.size();
    if (length > kMaxLineBytes) {
      throw Error("{}:{}: a line is longer than the limit of {} MiB", name(), number_ + 1,
                  kMaxLineBytes >> 20);
    }
  }
  if (length == 0 && !ended) return false;
  terminated_ = ended;
  line = std::string_view(text_).substr(start_, length);
  after_return_ = terminated_ && text_[start_ + length] == '\r';
  start_ += length + (terminated_ ? 1 : 0);
  ++number_;
  Consume(line, "\ufeff");  // on any line, since files get joined
  if (!IsUtf8(line)) {
    RepairUtf8(line, repaired_);
    line = repaired_;
  }
  return true;
}

Error LineReader::ErrorHere(std::string_view message) const {
  return Error("{}:{}: {}", name(), number_, message);
}

std::string ReadText(Input& input, size_t limit) {
  LineReader lines(input);
  std::string text;
  for (std::string_view line; lines.Next(line);) {
    if (text.size() + line.size() > limit) {
      throw Error("{}: larger than the limit of {} MiB", input.name(), limit >> 20);
    }
    text += line;
    if (lines.terminated()) text += '\n';
  }
  return text;
}

std::string_view CleanLogLine(std::string_view line, std::string& scratch) {
  if (line.find('\x1b') == line.npos) return WithoutTimeStamp(line);
  scratch.clear();
  for (size_t at; (at = line.find('\x1b')) != line.npos;) {
    scratch += line.substr(0, at);
    line.remove_prefix(at + EscapeLength(line.substr(at)));
  }
  scratch += line;
  return WithoutTimeStamp(scratch);
}

}  // namespace perfstream
