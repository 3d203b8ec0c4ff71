// The events of a CTF trace, in order of time. Only ctf.cpp sees libbabeltrace2.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

struct bt_event;

namespace perfstream {

// An unsigned number is an int64_t too, if it fits one.
using FieldValue = std::variant<int64_t, uint64_t, double, std::string_view>;

// Valid during the visit. Fields are looked up only when asked for.
struct TraceEvent {
  size_t kind = 0;  // counts the calls of `declare`
  // Nanoseconds as the trace's first clock counts them, which for LTTng is CLOCK_MONOTONIC.
  std::optional<int64_t> time;
  const bt_event* source = nullptr;

  // Sets `values` to a field of the payload or of a context, or to an array's elements. "a.b" is a
  // member of a structure. False if there is no such field.
  bool Get(const std::string& field, std::vector<FieldValue>& values) const;
  std::vector<std::string> FieldNames() const;
  int64_t Pid() const;  // 0 if the trace does not say
};

struct TraceVisitor {
  // Once for each kind of event that the trace declares, before any event of that kind.
  std::function<void(std::string_view name)> declare;
  std::function<void(const TraceEvent&)> event;
};

struct TraceFacts {
  uint64_t events = 0;
  std::optional<int64_t> first_time;
  std::optional<int64_t> last_time;
  std::optional<double> started;  // seconds since 1970
  double tick = 0;                // of the coarsest clock, in nanoseconds
  std::string loss;               // what the tracer discarded, in words; empty if nothing
};

// Reads all the traces in and below `directory` as one. Throws if there is none, or at damage.
TraceFacts ReadTrace(const std::string& directory, const TraceVisitor& visitor);

}  // namespace perfstream
