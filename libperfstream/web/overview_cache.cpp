#include "web/overview_cache.h"

#include <chrono>
#include <exception>
#include <utility>

#include "store/open/open.h"
#include "web/page_data.h"

namespace perfstream::web {
namespace {

constexpr std::chrono::milliseconds kPatience{1000};

std::string Marked(const JsonObject& overview, bool stale) {
  return JsonObject().Add("stale", stale).Merge(overview).text();
}

}  // namespace

void OverviewCache::Prepare() {
  const std::lock_guard lock(mutex_);
  Start();
}

std::string OverviewCache::Get(const std::string& revision) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  std::unique_lock lock(mutex_);
  const size_t begun_before = started_;
  while (true) {
    Collect();
    if (latest_ && (latest_->revision == revision || collected_ > begun_before)) {
      return Marked(latest_->json, false);
    }
    if (!next_.valid()) Start();
    const std::shared_future<Overview> awaited = next_;
    const bool has_fallback = latest_.has_value();
    lock.unlock();
    if (!has_fallback) awaited.wait();
    const bool ready = awaited.wait_until(deadline) == std::future_status::ready;
    lock.lock();
    if (!ready) return Marked(latest_->json, true);
  }
}

std::shared_ptr<const OverviewSteps> OverviewCache::Steps() {
  const std::lock_guard lock(mutex_);
  try {
    Collect();
  } catch (const std::exception&) {
    // A graph can do without them, and the overview's next request will meet the trouble again.
  }
  return latest_ ? latest_->steps : std::make_shared<const OverviewSteps>();
}

void OverviewCache::Start() {
  ++started_;
  next_ = std::async(std::launch::async, [db = db_, policy = policy_] {
    const std::unique_ptr<Store> store = OpenStore(db, IfAbsent::kFail);
    const auto steps = std::make_shared<OverviewSteps>();
    // The revision first: a write in between then only costs a second reading.
    return Overview{store->Revision(), OverviewJson(*store, policy, *steps), steps};
  });
}

// Takes the next overview if it is ready, or throws what stopped it.
void OverviewCache::Collect() {
  if (!next_.valid() || next_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return;
  latest_ = std::exchange(next_, {}).get();
  collected_ = started_;
}

}  // namespace perfstream::web
