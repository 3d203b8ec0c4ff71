// The part of each test's noise that the other tests of its suite predict, learnt from history.
//
// On a shared runner each commit is measured on another machine, which is slow or fast for many
// tests at once, but not for all alike. Each test is regressed on all the others (ridge
// regression). The regression is solved over commits and not over tests, so its cost is linear in
// the suite's size, and leaving out one test or one commit is a cheap correction to a single
// inverse.
//
// Subtracting the suite's median was rejected: it leaves much more of the noise of real suites,
// whose tests fall into groups. A fixed number of principal components suits some suites only.

#pragma once

#include <span>
#include <vector>

namespace perfstream {

// One test's distances from its level, in units of its deviation. A commit or a run that did not
// measure the test has zero. Every test of a suite has the same commits and runs, in one order.
struct Departures {
  std::vector<double> commits;  // The earlier commits, which are learnt from.
  std::vector<double> runs;     // The candidate's runs.
};

// What the other tests predict for each. No prediction has seen the value that it predicts, so what
// is left of the commits is a fair sample of what will be left of an unchanged candidate.
std::vector<Departures> PredictFromOtherTests(std::vector<Departures> suite);

}  // namespace perfstream
