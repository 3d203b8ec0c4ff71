#include "formats/common/sink.h"

#include <utility>

#include "formats/common/input_rules.h"

namespace perfstream {

ResultSink::ResultSink(std::string run, std::string suite, Doubts& doubts,
                       std::function<void(const Result&)> consumer)
    : run_(std::move(run)),
      suite_(std::move(suite)),
      doubts_(doubts),
      consumer_(std::move(consumer)),
      rules_(std::make_shared<InputRules>()) {}

void ResultSink::Add(Result result) { Deliver(result, nullptr); }

void ResultSink::AddReusable(Result& result, uint64_t repetition) { Deliver(result, &repetition); }

void ResultSink::Deliver(Result& result, const uint64_t* repetition) {
  rules_->Apply(result);
  const bool needs_identity = result.run.empty() && result.status != Status::kMissing;
  if (needs_identity) {
    result.run = run_;
    if (repetition) result.run.append(1, '.').append(std::to_string(*repetition));
    result.ordinal = count_;
  }
  if (result.suite.empty()) result.suite = suite_;
  ++count_;
  consumer_(result);
  if (needs_identity) result.run.clear();
}

}  // namespace perfstream
