#include "model/plain_codec.h"

#include <bit>
#include <cstring>

#include "base/short_text.h"
#include "base/utf8.h"
#include "perfstream.pb.h"

namespace perfstream {
namespace {

using google::protobuf::io::CodedOutputStream;

// Samples are copied as they lie in memory.
constexpr bool kUsable = std::endian::native == std::endian::little;

constexpr uint8_t NumberTag(int field) { return field << 3; }
constexpr uint8_t BytesTag(int field) { return field << 3 | 2; }

struct Writer {
  uint8_t* at;

  void Number(int field, uint64_t value) {
    if (value == 0) return;
    *at = NumberTag(field);
    at = CodedOutputStream::WriteVarint64ToArray(value, at + 1);
  }
  void Header(int field, size_t size) {
    *at = BytesTag(field);
    at = CodedOutputStream::WriteVarint64ToArray(size, at + 1);
  }
  void Bytes(int field, std::string_view bytes) {
    if (bytes.empty()) return;
    Header(field, bytes.size());
    at = CodedOutputStream::WriteRawToArray(bytes.data(), static_cast<int>(bytes.size()), at);
  }
};

size_t FieldSize(size_t bytes) {
  return bytes == 0 ? 0 : 1 + CodedOutputStream::VarintSize64(bytes) + bytes;
}

size_t MetricSize(const Metric& metric) {
  return FieldSize(metric.name.size()) + FieldSize(metric.unit.size()) +
         (metric.better == Better::kLower ? 0 : 2) +
         FieldSize(metric.samples.size() * sizeof(double)) + (metric.gated ? 0 : 2);
}

// After a problem it is at its end, and not sound.
struct Reader {
  std::string_view rest;
  bool sound = true;

  uint64_t Number(uint64_t most = UINT64_MAX) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(rest[0]);
      rest.remove_prefix(1);
      value |= uint64_t{byte & 0x7fu} << shift;
      if (byte < 0x80 && value <= most) return value;
      if (byte < 0x80) break;
    }
    Refuse();
    return 0;
  }
  std::string_view Bytes() {
    const uint64_t size = Number();
    if (size > rest.size()) Refuse();
    const std::string_view bytes = rest.substr(0, size);
    rest.remove_prefix(bytes.size());
    return bytes;
  }
  // Takes the tag if it is next. Fields in another order are left to the generated parser.
  bool Next(uint8_t tag) {
    if (rest.empty() || static_cast<uint8_t>(rest[0]) != tag) return false;
    rest.remove_prefix(1);
    return true;
  }
  uint64_t NumberField(int field, uint64_t most) {
    return Next(NumberTag(field)) ? Number(most) : 0;
  }
  std::string_view BytesField(int field) { return Next(BytesTag(field)) ? Bytes() : ""; }
  void TextField(int field, std::string& text) { AssignText(text, BytesField(field)); }
  void Refuse() {
    rest = {};
    sound = false;
  }
  bool Done() const { return sound && rest.empty(); }
};

bool DecodeMetric(Reader in, Metric& metric) {
  using Fields = wire::Metric;
  in.TextField(Fields::kNameFieldNumber, metric.name);
  in.TextField(Fields::kUnitFieldNumber, metric.unit);
  metric.better = static_cast<Better>(in.NumberField(Fields::kBetterFieldNumber, wire::Better_MAX));
  const std::string_view samples = in.BytesField(Fields::kSamplesFieldNumber);
  if (samples.size() % sizeof(double) != 0) return false;
  metric.samples.resize(samples.size() / sizeof(double));
  if (!samples.empty()) std::memcpy(metric.samples.data(), samples.data(), samples.size());
  metric.gated = in.NumberField(Fields::kUngatedFieldNumber, 1) == 0;
  metric.summary.reset();
  metric.verdict.reset();
  metric.pool.reset();
  metric.unknown_fields.clear();
  return in.Done();
}

}  // namespace

bool EncodePlain(const Result& result, const Labels& labels, Role role, std::string& bytes) {
  if (!kUsable || result.scope || !result.parts.empty() || !result.unknown_fields.empty() ||
      !IsUtf8(result.run) || !IsUtf8(result.suite) || !IsUtf8(result.origin)) {
    return false;
  }
  constexpr size_t kMostOverhead = 64;
  size_t most = kMostOverhead + labels.bytes().size() + result.run.size() + result.suite.size() +
                result.origin.size();
  for (const Metric& metric : result.metrics) {
    if (metric.summary || metric.verdict || !metric.unknown_fields.empty() ||
        !IsUtf8(metric.name) || !IsUtf8(metric.unit)) {
      return false;
    }
    most += kMostOverhead + MetricSize(metric);
  }
  if (most >= subunit::kMaxTestBytes) return false;

  using Fields = wire::Result;
  bytes.resize(most);
  Writer out{reinterpret_cast<uint8_t*>(bytes.data())};
  out.Bytes(Fields::kLabelsFieldNumber, labels.bytes());
  out.Number(Fields::kStatusFieldNumber, static_cast<uint64_t>(result.status));
  out.Bytes(Fields::kRunFieldNumber, result.run);
  out.Number(Fields::kOrdinalFieldNumber, result.ordinal);
  for (const Metric& metric : result.metrics) {
    out.Header(Fields::kMetricsFieldNumber, MetricSize(metric));
    out.Bytes(wire::Metric::kNameFieldNumber, metric.name);
    out.Bytes(wire::Metric::kUnitFieldNumber, metric.unit);
    out.Number(wire::Metric::kBetterFieldNumber, static_cast<uint64_t>(metric.better));
    out.Bytes(wire::Metric::kSamplesFieldNumber,
              {reinterpret_cast<const char*>(metric.samples.data()),
               metric.samples.size() * sizeof(double)});
    out.Number(wire::Metric::kUngatedFieldNumber, metric.gated ? 0 : 1);
  }
  out.Bytes(Fields::kSuiteFieldNumber, result.suite);
  out.Bytes(Fields::kOriginFieldNumber, result.origin);
  out.Number(Fields::kRoleFieldNumber, static_cast<uint64_t>(role));
  bytes.resize(reinterpret_cast<char*>(out.at) - bytes.data());
  return true;
}

bool DecodePlain(std::string_view bytes, Result& result, std::string_view& label_bytes) {
  using Fields = wire::Result;
  Reader in{bytes};
  label_bytes = in.BytesField(Fields::kLabelsFieldNumber);
  result.status = static_cast<Status>(in.NumberField(Fields::kStatusFieldNumber, wire::Status_MAX));
  in.TextField(Fields::kRunFieldNumber, result.run);
  result.ordinal = in.NumberField(Fields::kOrdinalFieldNumber, UINT64_MAX);
  size_t count = 0;
  for (; in.Next(BytesTag(Fields::kMetricsFieldNumber)); ++count) {
    if (count == result.metrics.size()) result.metrics.emplace_back();
    if (!DecodeMetric({in.Bytes()}, result.metrics[count])) return false;
  }
  result.metrics.resize(count);
  in.TextField(Fields::kSuiteFieldNumber, result.suite);
  in.TextField(Fields::kOriginFieldNumber, result.origin);
  result.role = static_cast<Role>(in.NumberField(Fields::kRoleFieldNumber, wire::Role_MAX));
  result.parts.clear();
  result.scope.reset();
  result.unknown_fields.clear();
  return kUsable && in.Done();
}

}  // namespace perfstream
