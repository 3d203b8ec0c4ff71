// Subunit v2 packets. libsubunit writes only v1, so this codec is ours.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfstream::subunit {

constexpr char kSignature = '\xb3';
constexpr size_t kMaxPacketBytes = (size_t{4} << 20) - 1;

// The values are those on the wire.
enum class Status : uint8_t {
  kNone,
  kExists,
  kInProgress,
  kSuccess,
  kUnexpectedSuccess,
  kSkip,
  kFail,
  kExpectedFailure,
};

struct Timestamp {
  uint32_t seconds = 0;
  uint32_t nanoseconds = 0;
  bool operator==(const Timestamp&) const = default;
};

// Points into the bytes that it was decoded from.
struct Packet {
  Status status = Status::kNone;
  bool runnable = false;
  bool last_chunk = false;
  std::optional<Timestamp> timestamp;
  std::optional<std::string_view> test;
  std::optional<std::string_view> route;
  std::vector<std::string_view> tags;
  std::optional<std::string_view> mime_type;
  std::optional<std::string_view> file_name;
  std::string_view file_bytes;
  bool operator==(const Packet&) const = default;
};

// Throws if the packet would be too large.
void AppendPacket(const Packet& packet, std::string& out);

struct Decoded {
  enum { kPacket, kShort, kInvalid } outcome;
  size_t length = 0;  // of the packet, or the least that is needed to go on
  const char* problem = nullptr;
};

// `bytes` starts with the signature.
Decoded DecodePacket(std::string_view bytes, Packet& packet);

// Whether a whole, sound packet starts somewhere in `bytes`.
bool HoldsPacket(std::string_view bytes);

}  // namespace perfstream::subunit
