// Which push to a pull request is the newest, as far as the labels of its results can tell.
//
// No one clock will do. A commit's date is wrong after a force-push back to an older commit, and on
// a machine with a wrong clock. Depth is wrong after a squash. The time of the latest measurement
// is wrong when a slow bot finishes an old push late. What holds is that each job works through the
// pushes in their order. So a push begins when the first job turns to it, and begins again when a
// job returns to it from another push. The one that began last is the newest.
//
// That leaves a push which began last, but whose commit is dated before that of the push it
// follows. Either a clock is wrong or the push waited in a queue. The depths and the jobs give the
// likelier answer, and the choice comes with a doubt. Only a checkout or a CI service can settle
// it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/order.h"
#include "model/result.h"

namespace perfstream {

struct PushChoice {
  std::string head;   // as HeadOf gives it
  std::string doubt;  // a sentence, if the labels contradict each other
};

// For one pull request. Results that were measured at the same time count in the order given.
class PushOrder {
 public:
  // Any result, merged or not. Only the measurements of a pull request count.
  void Add(const Result& result);
  // `job` tells apart the jobs that share a configuration, such as the shards of a suite.
  void Add(const Labels& labels, std::string_view job);

  PushChoice Newest() const;

 private:
  struct Measurement {
    std::string head;
    std::string job;
    Position position;
  };
  std::vector<Measurement> measurements_;
};

}  // namespace perfstream
