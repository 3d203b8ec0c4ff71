// Folded stacks: a line for each, as "root;caller;leaf WEIGHT".
#pragma once

#include <string>

#include "base/io.h"
#include "profile/profile.h"

namespace perfstream {

// A frame may end with its place, as py-spy writes it: "parse (reader.py:12)".
Profile ReadFolded(Input& input);

// Of the first run, by function.
std::string FoldedText(const Profile& profile);

}  // namespace perfstream
