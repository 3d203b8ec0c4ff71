// Results as the bytes of perfstream.proto's Result, which leaves out the test's id, reason and
// envelope. No header sees protobuf.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/result.h"

namespace perfstream {

// Replaces the contents of `bytes`.
void EncodeResult(const Result& result, std::string& bytes);

// As a part of a merged result: with `labels` for its own, and without role, verdicts or
// explanation.
void EncodePart(const Result& result, const Labels& labels, std::string& bytes);

// Of what was measured: the status, the reason for a failure or a skip, and each measured metric's
// name, unit, direction, gating and values. Two results with one run and ordinal are copies only if
// this is equal too. Stores save it, so it must stay the same in every release.
uint64_t ContentHash(const Result& result);

// Sets every encoded field, reusing the result's memory. Throws if the bytes are not a Result.
void DecodeResult(std::string_view bytes, Result& result);

}  // namespace perfstream
