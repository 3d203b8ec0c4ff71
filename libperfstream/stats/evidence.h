// Weighs the evidence that a suite's metrics got worse.
#pragma once

#include <span>
#include <vector>

namespace perfstream {

struct Comparison {
  std::vector<double> baseline;  // one finite value per run
  std::vector<double> candidate;
  std::vector<double> history;  // optional: one value per earlier commit at the baseline's level
  bool higher_is_better = false;
  double warn_limit = 0;  // fractions of the baseline
  double fail_limit = 0.05;
};

enum class Finding { kImproved, kUnchanged, kSmallDrop, kLikelyLargeDrop, kLargeDrop };

struct Evidence {
  Finding finding = Finding::kUnchanged;
  double change = 0;  // a fraction of the baseline, negative where the value fell
  bool noise_known = false;
  double low = 0;  // the 95% interval of the change
  double high = 0;
  bool too_noisy = false;
  int runs_needed = 0;
  bool settled = false;  // more runs would hardly change the finding
};

// Repeated looks at growing data.
struct Looks {
  int index = 1;
  int planned = 1;
};

std::vector<Evidence> Weigh(std::span<const Comparison> suite, Looks looks = {});

}  // namespace perfstream
