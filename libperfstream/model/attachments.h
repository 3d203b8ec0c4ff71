// How a result is laid out as a subunit test. Readers go by the attachments' names, since stock
// tools rewrite MIME types.
#pragma once

#include <string_view>

#include "model/result.h"

namespace perfstream {

constexpr std::string_view kResultAttachment = "perfstream";
constexpr std::string_view kResultMimeType = "application/x-protobuf";
constexpr std::string_view kReasonAttachment = "reason";
constexpr std::string_view kVerdictAttachment = "perfstream-verdict";
constexpr std::string_view kExplanationAttachment = "perfstream-why";
constexpr std::string_view kWarningTag = "perf-warn";

// The status that stock tools see: the measurement's and the verdicts' together.
subunit::Status ShownStatus(const Result& result);

}  // namespace perfstream
