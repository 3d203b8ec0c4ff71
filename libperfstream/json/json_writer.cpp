#include "json/json_writer.h"

#include <cmath>

#include "base/number.h"

namespace perfstream {

void AppendJsonNumber(double value, std::string& out) {
  if (std::isfinite(value)) {
    out += FormatExact(value);
  } else {
    AppendQuoted(std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity", out);
  }
}

JsonObject& JsonObject::Merge(const JsonObject& other) {
  if (!other.empty()) Reopen().append(other.text_, 1);
  return *this;
}

std::string& JsonObject::Reopen() {
  text_.pop_back();
  return text_.size() > 1 ? text_ += ", " : text_;
}

}  // namespace perfstream
