// A subunit test, put together from its packets.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "subunit/packet.h"

namespace perfstream::subunit {

constexpr size_t kMaxTestBytes = size_t{1} << 30;

// A producer keeps a test with such an id in progress while it writes.
constexpr std::string_view kMarkerPrefix = "perfstream.marker(";

constexpr std::string_view kTextMimeType = "text/plain;charset=utf8";

struct Attachment {
  std::string name;
  std::string mime_type;
  std::string bytes;
  bool operator==(const Attachment&) const = default;
};

// What subunit says of a test beside its id and status.
struct Envelope {
  std::string route;
  std::vector<std::string> tags;
  std::vector<Attachment> attachments;
  std::optional<Timestamp> started;
  std::optional<Timestamp> ended;
  bool runnable = true;
  bool operator==(const Envelope&) const = default;
};

struct TestRecord {
  std::string id;
  Status status = Status::kNone;  // kInProgress if the stream never finished it
  Envelope envelope;
};

// Input past a limit. What follows is not read, since it may well go on like that for ever.
class LimitError : public Error {
 public:
  using Error::Error;
};

// Yields a stream's tests as they end, and then those left open.
class TestSource {
 public:
  virtual ~TestSource() = default;

  // Throws Error at damage. Unless that is a LimitError, it can be called again to go on.
  virtual bool Next(TestRecord& test) = 0;
};

}  // namespace perfstream::subunit
