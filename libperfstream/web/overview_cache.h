// The first page reads every series, so its data is kept until the store changes.
//
// Reading a large store takes seconds, and bots upload all day, so a visitor who waited for a fresh
// reading would nearly always wait. Instead one reading at a time runs in the background, and a
// request that it does not serve within a second gets the reading before.
#pragma once

#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "json/json_writer.h"
#include "policy/policy.h"
#include "web/page_data.h"

namespace perfstream::web {

class OverviewCache {
 public:
  OverviewCache(std::string db, Policy policy) : db_(std::move(db)), policy_(std::move(policy)) {}

  // Starts on the first overview, without waiting for it.
  void Prepare();

  // The overview of this revision of the store or a later one. If that takes more than a moment,
  // it is the one before, marked as stale.
  std::string Get(const std::string& revision);
  // Those of the latest overview that is ready, if any is.
  std::shared_ptr<const OverviewSteps> Steps();

 private:
  struct Overview {
    std::string revision;
    JsonObject json;
    std::shared_ptr<const OverviewSteps> steps;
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
