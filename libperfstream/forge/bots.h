// Which results of a pull request a comment is about, and which bots it should have heard from.
#pragma once

#include <string>
#include <vector>

#include "model/result.h"

namespace perfstream {

// The name of the machine that measured something: its device, else its host. May be empty.
std::string BotOf(const Labels& labels);

struct Push {
  std::vector<Result> results;
  std::string pr;      // empty, like the next two, unless the labels give it
  std::string head;    // the commit that was pushed
  std::string target;  // the branch that it is meant for
  // The bots that the stream shows to exist: at this push, an earlier one or in a baseline.
  std::vector<std::string> known_bots;
};

// Leaves out sound baselines and the results of a pull request's earlier pushes. Throws if the
// results are of several pull requests.
Push NewestPush(std::vector<Result> results);

// The bots that lately recorded results of `branch` in the store `db`. Warns if it cannot tell.
std::vector<std::string> ActiveBots(const std::string& db, const std::string& branch);

// The known bots that have no result at the push, sorted.
std::vector<std::string> AbsentBots(const Push& push);

}  // namespace perfstream
