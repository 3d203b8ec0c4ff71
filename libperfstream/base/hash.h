// Identifiers. None of this is cryptographic.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perfstream {

// The same on every machine and in every release, so it may be saved.
uint64_t StableHash(std::string_view bytes, uint64_t seed = 0);

std::string Hex(uint64_t value);  // 16 digits
std::string RandomId();           // 16 hexadecimal digits

}  // namespace perfstream
