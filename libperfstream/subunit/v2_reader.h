// Reads a subunit v2 stream. Loose text, and what packets without a test id hold, go to standard
// error. Binary bytes between packets are damage.
#pragma once

#include <memory>

#include "base/io.h"
#include "subunit/test_record.h"

namespace perfstream::subunit {

constexpr size_t kMaxOpenTests = 1000000;

std::unique_ptr<TestSource> ReadV2(Input& input);

}  // namespace perfstream::subunit
