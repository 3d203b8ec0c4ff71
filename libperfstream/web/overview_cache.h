// The first page reads every series, so its data is kept until the store changes.
#pragma once

#include <future>
#include <mutex>
#include <optional>
#include <string>

#include "policy/policy.h"

namespace perfstream::web {

class OverviewCache {
 public:
  OverviewCache(std::string db, Policy policy) : db_(std::move(db)), policy_(std::move(policy)) {}

  // Starts on the first overview, without waiting for it.
  void Prepare();

  // The overview of this revision of the store or a later one. If that takes more than a moment,
  // it is the one before, marked as stale.
  std::string Get(const std::string& revision);

 private:
  struct Overview {
    std::string revision;
    std::string json;
  };

  void Start();
  void Collect();

  const std::string db_;
  const Policy policy_;
  std::mutex mutex_;
  std::optional<Overview> latest_;
  std::shared_future<Overview> next_;  // valid while one is being made
  size_t started_ = 0;
  size_t collected_ = 0;
};

}  // namespace perfstream::web
