// A stream's verdicts as a comment. See perfstream-comment(1).
#pragma once

#include <string>
#include <vector>

#include "forge/place.h"
#include "model/stream.h"

namespace perfstream {

struct CommentOptions {
  Place place;
  std::string key;
  std::vector<std::string> expected_bots;
  std::string db;
  bool dry_run = false;
};

// Returns the outcome of the newest push alone.
Outcome CommentOn(ResultReader& in, const CommentOptions& options);

}  // namespace perfstream
