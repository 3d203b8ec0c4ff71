#include "base/lines.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/encoding.h"
#include "base/text.h"
#include "base/utf8.h"

namespace perfstream {
namespace {

constexpr size_t kPieceBytes = 64 << 10;

// By the byte order mark, or by the zero bytes of its first letters, which uchardet does not go by.
std::shared_ptr<Decoder> DecoderIfUtf16(std::string_view start) {
  const bool alternate = start.size() >= 4 && !start[0] != !start[1] && !start[0] == !start[2] &&
                         !start[1] == !start[3];
  if (!alternate && !start.starts_with("\xff\xfe") && !start.starts_with("\xfe\xff")) return {};
  const bool big_endian = alternate ? start[0] == 0 : start[0] == '\xfe';
  return std::make_shared<Decoder>(big_endian ? "UTF-16BE" : "UTF-16LE");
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

LineReader::LineReader(Input& input, std::string_view declared) : input_(input) {
  // Tools write these whatever the file holds, and Windows-1252 extends ISO 8859-1.
  const std::string name = Lower(declared);
  if (!name.starts_with("utf") && !name.ends_with("ascii")) {
    code_page_name_ = name == "iso-8859-1" ? "WINDOWS-1252" : declared;
  }
}

std::string_view LineReader::Convert(std::string_view line) {
  if (code_page_name_.empty()) {
    std::string evidence(line.substr(0, kPieceBytes));
    for (const std::string_view later : Split(std::string_view(text_).substr(start_), '\n')) {
      if (!IsUtf8(later)) evidence.append("\n").append(later);
    }
    code_page_name_ = GuessEncoding(evidence);
    input_.set_guessed_encoding(code_page_name_);
  }
  try {
    if (!code_page_) code_page_ = std::make_shared<Decoder>(code_page_name_);
  } catch (const Error& error) {
    throw ErrorHere(error.what());
  }
  converted_.clear();
  while (!line.empty()) {
    // No code page uses the bytes below '0' within a character.
    const auto end = std::find_if(line.begin() + 1, line.end(), [](uint8_t c) { return c < '0'; });
    const std::string_view word(line.begin(), end);
    if (IsUtf8(word)) {
      converted_ += word;
    } else if (code_page_->Append(word, converted_) < word.size()) {
      converted_ += "\ufffd";
    }
    line.remove_prefix(word.size());
  }
  return converted_;
}

bool LineReader::Refill() {
  if (!std::exchange(started_, true)) utf16_ = DecoderIfUtf16(input_.Peek(2));
  text_.erase(0, start_);
  start_ = 0;
  const size_t before = text_.size();
  do {
    const std::string_view bytes = input_.buffered().substr(0, kPieceBytes);
    if (!utf16_) text_ += bytes;
    input_.Skip(utf16_ ? utf16_->Append(bytes, text_) : bytes.size());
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
  if (!IsUtf8(line)) line = Convert(line);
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

std::string DecodeText(std::string_view bytes) {
  Input input = Input::FromBytes(std::string(bytes), "text");
  return ReadText(input);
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
