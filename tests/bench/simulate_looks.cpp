// Plays recorded runs to the gate round by round, as `perfstream-run --until-decided` would.
//
// Reads suites: "TESTS RUNS STOP_EARLY", then each test's baseline runs and its candidate runs.
// Prints "FAILED RUNS_USED" for each test.

#include <iostream>
#include <vector>

#include "stats/evidence.h"

using namespace perfstream;

namespace {

std::vector<Comparison> RunUntilDecided(const std::vector<Comparison>& recorded, int rounds) {
  std::vector<Comparison> suite(recorded.size());
  std::vector<bool> settled(recorded.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < suite.size(); ++i) {
      if (settled[i]) continue;
      suite[i].baseline.push_back(recorded[i].baseline[round]);
      suite[i].candidate.push_back(recorded[i].candidate[round]);
    }
    const std::vector<Evidence> evidence = Weigh(suite, {round + 1, rounds});
    for (size_t i = 0; i < suite.size(); ++i) settled[i] = settled[i] || evidence[i].settled;
  }
  return suite;
}

}  // namespace

int main() {
  size_t tests = 0;
  int runs = 0;
  bool stop_early = false;
  while (std::cin >> tests >> runs >> stop_early) {
    std::vector<Comparison> suite(tests, {std::vector<double>(runs), std::vector<double>(runs)});
    for (Comparison& test : suite) {
      for (double& value : test.baseline) std::cin >> value;
      for (double& value : test.candidate) std::cin >> value;
    }
    if (stop_early) suite = RunUntilDecided(suite, runs);
    const std::vector<Evidence> evidence = Weigh(suite);
    for (size_t i = 0; i < tests; ++i) {
      std::cout << (evidence[i].conclusion == Conclusion::kLargeDrop) << ' '
                << suite[i].baseline.size() << '\n';
    }
  }
}
