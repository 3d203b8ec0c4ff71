#include "base/hash.h"

#include <fmt/core.h>
#include <sys/random.h>

#include "base/error.h"

namespace perfstream {

// FNV-1a, then a mix that spreads the last bytes over all the bits.
uint64_t StableHash(std::string_view bytes, uint64_t seed) {
  uint64_t hash = 0xcbf29ce484222325 ^ seed;
  for (const char c : bytes) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

std::string Hex(uint64_t value) { return fmt::format("{:016x}", value); }

std::string RandomId() {
  uint64_t value = 0;
  if (getentropy(&value, sizeof value) != 0) throw SystemError("cannot get random bytes");
  return Hex(value);
}

}  // namespace perfstream
