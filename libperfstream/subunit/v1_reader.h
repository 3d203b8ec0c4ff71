// Subunit v1, the line protocol that `check`-based and shell test suites write.
#pragma once

#include <memory>
#include <string_view>

#include "base/io.h"
#include "subunit/test_record.h"

namespace perfstream::subunit {

// Whether a line of `start` begins a v1 test, and no v2 packet is in sight.
bool LooksLikeV1(std::string_view start);

// Loose text goes to standard error. `input` must outlive the source.
std::unique_ptr<TestSource> ReadV1(Input& input);

}  // namespace perfstream::subunit
