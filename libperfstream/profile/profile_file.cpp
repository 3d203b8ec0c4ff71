#include "profile/profile_file.h"

#include <algorithm>

#include "base/compression.h"
#include "base/lines.h"
#include "base/text.h"
#include "profile/callgrind.h"
#include "profile/cpuprofile.h"
#include "profile/folded.h"
#include "profile/pprof.h"

namespace perfstream {
namespace {

constexpr size_t kTellingBytes = 16 << 10;

Profile ReadAnyFormat(std::string bytes, const std::string& name) {
  if (IsGzip(bytes)) return DecodePprof(bytes);
  const std::string start = DecodeText(bytes.substr(0, kTellingBytes));
  if (std::ranges::any_of(start, [](char c) { return c > 0 && c < '\t'; }))
    return DecodePprof(bytes);
  Input text = Input::FromBytes(std::move(bytes), name);
  if (Trim(start).starts_with('{')) return ReadCpuprofile(Json::Parse(ReadText(text), name));
  if (!LooksLikeCallgrind(start)) return ReadFolded(text);
  CallgrindReader reader;
  reader.Add(text);
  return reader.Finish();
}

}  // namespace

Profile ReadProfile(Input input) {
  try {
    Profile profile = ReadAnyFormat(ReadAll(input, kMaxProfileFileBytes), input.name());
    if (profile.samples.empty()) throw Error("the profile has no samples");
    return profile;
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(input.name())) throw;
    throw Error("{}: {}", input.name(), error.what());
  }
}

}  // namespace perfstream
