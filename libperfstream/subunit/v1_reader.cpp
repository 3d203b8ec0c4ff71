#include "subunit/v1_reader.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/clock.h"
#include "base/error.h"
#include "base/lines.h"
#include "base/text.h"
#include "base/utf8.h"

namespace perfstream::subunit {
namespace {

constexpr size_t kMaxEntries = 10'000;  // tags, or parts of details
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// "KEYWORD: REST". The colon is optional, though without it the line is more likely to be prose.
struct Directive {
  std::string_view keyword;
  std::string_view rest;
  bool colon = false;

  bool StartsTest() const { return (keyword == "test" || keyword == "testing") && !rest.empty(); }
};

Directive ParseDirective(std::string_view line) {
  Consume(line, kByteOrderMark);
  if (line.ends_with('\r')) line.remove_suffix(1);
  const size_t space = line.find_first_of(" \t");
  if (space == std::string_view::npos) return {};
  Directive directive{line.substr(0, space), line.substr(space + 1)};
  directive.colon = directive.keyword.ends_with(':');
  if (directive.colon) directive.keyword.remove_suffix(1);
  return directive;
}

Status OutcomeOf(std::string_view keyword) {
  if (keyword == "success" || keyword == "successful") return Status::kSuccess;
  if (keyword == "failure" || keyword == "error") return Status::kFail;
  if (keyword == "skip") return Status::kSkip;
  if (keyword == "xfail") return Status::kExpectedFailure;
  if (keyword == "uxsuccess") return Status::kUnexpectedSuccess;
  return Status::kNone;
}

enum class Details { kOtherTest, kNone, kText, kMultipart };

// What follows an outcome line, if that line is about the test `name`.
Details DetailsOf(std::string_view rest, std::string_view name) {
  if (name.empty() || !Consume(rest, name)) return Details::kOtherTest;
  if (rest.empty()) return Details::kNone;
  if (rest == " [") return Details::kText;
  return rest == " [ multipart" ? Details::kMultipart : Details::kOtherTest;
}

std::optional<Timestamp> ParseTimestamp(std::string_view text) {
  const std::optional<double> time = ParseTime(ReplaceAll(Trim(text), " ", "T"));
  if (!time || *time < 0 || *time >= UINT32_MAX) return std::nullopt;
  const auto microseconds = static_cast<uint64_t>(std::llround(*time * 1e6));
  return Timestamp{static_cast<uint32_t>(microseconds / 1000000),
                   static_cast<uint32_t>(microseconds % 1000000 * 1000)};
}

class V1Source : public TestSource {
 public:
  explicit V1Source(Input& input) : input_(input) {}

  bool Next(TestRecord& test) override {
    while (ReadLine()) {
      const Directive directive = ParseDirective(line_);
      if (OutcomeOf(directive.keyword) == Status::kNone) {
        if (!Follow(directive)) PassOn();
      } else if (Finish(directive, open_, test) || Finish(directive, doubtful_, test)) {
        return true;
      } else {
        PassOn();
      }
    }
    if (open_.id.empty()) return false;
    test = std::exchange(open_, {});
    test.id = ValidUtf8(test.id);
    return true;
  }

 private:
  // Multipart details are binary, so the text is not decoded.
  bool ReadLine() {
    line_.clear();
    while (!input_.buffered().empty() || input_.Fill()) {
      const std::string_view bytes = input_.buffered();
      const size_t end = bytes.find('\n');
      line_ += bytes.substr(0, end);
      input_.Skip(end == std::string_view::npos ? bytes.size() : end + 1);
      if (line_.size() > kMaxLineBytes) throw Beyond("a line", "256 MiB");
      if (end != std::string_view::npos) return true;
    }
    return !line_.empty();
  }

  Error Damage(std::string_view problem) const {
    return Error("{}: byte {}: {}", input_.name(), input_.offset(), problem);
  }

  LimitError Beyond(std::string_view what, std::string_view limit) const {
    return LimitError("{}: byte {}: {} went past the limit of {}", input_.name(), input_.offset(),
                      what, limit);
  }

  void PassOn() const { WriteStandardError(PrintableLines(line_) + "\n"); }

  void ApplyTags(std::string_view changes, std::vector<std::string>& tags) const {
    for (std::string_view word : Words(changes)) {
      const bool gone = Consume(word, "-");
      std::string tag = ValidUtf8(word);
      std::erase(tags, tag);
      if (!gone) tags.push_back(std::move(tag));
      if (tags.size() > kMaxEntries) throw Beyond("the tags", "10,000");
    }
  }

  // False if the line is not, or may not be, a part of the protocol.
  bool Follow(const Directive& directive) {
    if (directive.StartsTest()) {
      const bool certain = open_.id.empty() && (directive.colon || omits_colons_);
      (certain ? open_ : doubtful_) = {.id = std::string(directive.rest),
                                       .status = Status::kInProgress,
                                       .envelope = {.tags = tags_, .started = time_}};
      return certain;
    }
    if (!directive.colon) return false;
    if (directive.keyword == "tags") {
      ApplyTags(directive.rest, open_.id.empty() ? tags_ : open_.envelope.tags);
      return true;
    }
    if (directive.keyword == "time") {
      const std::optional<Timestamp> time = ParseTimestamp(directive.rest);
      if (time) time_ = time;
      return time.has_value();
    }
    return directive.keyword == "progress";
  }

  bool Finish(const Directive& outcome, TestRecord& started, TestRecord& test) {
    const Details details = DetailsOf(outcome.rest, started.id);
    if (details == Details::kOtherTest) return false;
    const Status status = OutcomeOf(outcome.keyword);
    if (open_.id.empty()) omits_colons_ = true;
    std::vector<Attachment>& attachments = started.envelope.attachments;
    const bool whole =
        details == Details::kNone ||
        (details == Details::kText ? ReadText(status, attachments) : ReadParts(attachments));
    test = std::exchange(started, {});
    test.id = ValidUtf8(test.id);
    test.envelope.ended = time_;
    if (whole) test.status = status;
    return true;
  }

  bool AtEndOfDetails() const { return line_ == "]" || line_ == "]\r"; }

  bool ReadText(Status status, std::vector<Attachment>& attachments) {
    Attachment& text = attachments.emplace_back();
    text.name = status == Status::kSkip      ? "reason"
                : status == Status::kSuccess ? "message"
                                             : "traceback";
    text.mime_type = "text/plain; charset=utf8";
    while (ReadLine()) {
      if (AtEndOfDetails()) {
        if (status == Status::kSkip) text.bytes = std::string(Trim(text.bytes));
        return true;
      }
      if (line_.ends_with('\r')) line_.pop_back();
      text.bytes += ValidUtf8(std::string_view(line_).substr(line_.starts_with(" ]") ? 1 : 0));
      text.bytes += '\n';
      if (text.bytes.size() > kMaxTestBytes) throw Beyond("a test's details", "1 GiB");
    }
    return false;
  }

  void Take(size_t bytes, size_t& room) const {
    if (bytes > room) throw Beyond("a test's details", "1 GiB");
    room -= bytes;
  }

  bool ReadParts(std::vector<Attachment>& attachments) {
    size_t room = kMaxTestBytes;
    while (ReadLine()) {
      if (AtEndOfDetails()) return true;
      std::string_view type = line_;
      if (!Consume(type, "Content-Type:")) throw Damage("expected Content-Type in v1 details");
      if (attachments.size() == kMaxEntries) throw Beyond("a test's details", "10,000 parts");
      Attachment& part = attachments.emplace_back();
      part.mime_type = ValidUtf8(Trim(type));
      if (!ReadLine()) return false;
      part.name = ValidUtf8(Trim(line_));
      Take(part.mime_type.size() + part.name.size(), room);
      if (!ReadChunks(part.bytes, room)) return false;
    }
    return false;
  }

  // Each is a line with its length in hexadecimal, then its bytes. An empty one is the last.
  bool ReadChunks(std::string& bytes, size_t& room) {
    while (ReadLine()) {
      const std::string_view digits = Trim(line_);
      size_t length = 0;
      const auto parsed = std::from_chars(digits.begin(), digits.end(), length, 16);
      if (parsed.ec != std::errc() || parsed.ptr != digits.end()) {
        throw Damage("expected the length of a chunk in v1 details, not " + Quote(digits));
      }
      if (length == 0) return true;
      Take(length, room);
      while (length > 0) {
        if (input_.buffered().empty() && !input_.Fill()) return false;
        const std::string_view piece = input_.buffered().substr(0, length);
        bytes += piece;
        input_.Skip(piece.size());
        length -= piece.size();
      }
    }
    return false;
  }

  Input& input_;
  std::string line_;
  TestRecord open_;
  // A start within another test, or without a colon, is just text unless its outcome follows.
  TestRecord doubtful_;
  bool omits_colons_ = false;
  std::vector<std::string> tags_;
  std::optional<Timestamp> time_;
};

}  // namespace

bool LooksLikeV1(std::string_view start) {
  if (start.starts_with(kSignature) || HoldsPacket(start)) return false;
  std::string_view doubtful;
  return std::ranges::any_of(Split(start, '\n'), [&](std::string_view line) {
    const Directive directive = ParseDirective(line);
    if (directive.StartsTest()) {
      doubtful = directive.rest;
      return directive.colon;
    }
    return OutcomeOf(directive.keyword) != Status::kNone &&
           DetailsOf(directive.rest, doubtful) != Details::kOtherTest;
  });
}

std::unique_ptr<TestSource> ReadV1(Input& input) { return std::make_unique<V1Source>(input); }

}  // namespace perfstream::subunit
