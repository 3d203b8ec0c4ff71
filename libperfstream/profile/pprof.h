// pprof, the format in which a result carries its profiles.
//
// perfstream gives each run a column of its own, named run1, run2 and so on, which takes far less
// room than a row for each run would. A profile's facts are comments.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace perfstream {

constexpr size_t kMaxPprofBytes = size_t{64} << 20;  // unpacked

// Gzipped or not. Of another tool's columns it takes the default one. Throws if it is damaged.
Profile DecodePprof(std::string_view bytes);
// Gzipped.
std::string EncodePprof(const Profile& profile);

// One profile for each unit among them, with all of its runs. The first's unit comes first.
std::vector<Profile> JoinProfiles(const std::vector<std::string>& encoded);

// One run that is the mean of them all, in whole numbers, for other tools.
Profile MeanRun(Profile profile);

}  // namespace perfstream
