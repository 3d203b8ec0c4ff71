// What differs between two builds, other than their source. Each note is a sentence.
#pragma once

#include <string>
#include <vector>

#include "profile/profile.h"

namespace perfstream {

std::vector<std::string> OtherDifferences(const ProfileFacts& before, const ProfileFacts& after,
                                          const std::vector<std::string>& changed_files);

}  // namespace perfstream
