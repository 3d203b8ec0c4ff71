#include "formats/common/sink.h"

#include <utility>

namespace perfstream {
namespace {

bool NeedsIdentity(const Result& result) {
  return result.run.empty() && result.status != Status::kMissing;
}

}  // namespace

ResultSink::ResultSink(std::string run, std::string suite, Doubts& doubts,
                       std::function<void(const Result&)> consumer)
    : run_(std::move(run)),
      suite_(std::move(suite)),
      doubts_(doubts),
      consumer_(std::move(consumer)) {}

void ResultSink::Add(Result result) {
  if (NeedsIdentity(result)) {
    result.run = run_;
    result.ordinal = count_;
  }
  if (result.suite.empty()) result.suite = suite_;
  ++count_;
  consumer_(result);
}

void ResultSink::Add(Result result, uint64_t repetition) {
  if (NeedsIdentity(result)) {
    result.run = run_ + "." + std::to_string(repetition);
    result.ordinal = count_;
  }
  Add(std::move(result));
}

}  // namespace perfstream
