// The noise that the tests of a suite share: a slow machine, or a busy neighbour, slows them all.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace perfstream {

struct SeriesNoise {
  std::span<const uint32_t> commits;  // increasing, and numbered alike in the whole suite
  std::vector<float> residuals;       // how far the value at each lies from its level
  double deviation = 0;
  size_t test = 0;  // The metrics of one test change together, so they say nothing of each other.
};

enum class Prediction {
  kRobust,   // A step that was missed in a few other series does not reach it.
  kPrecise,  // For when the others' steps are known.
};

// What the other series say of the noise in `suite[index]`, at each of its commits. Empty if they
// say nothing. The time is linear in its length, however large the suite.
std::vector<double> PredictNoise(std::span<const SeriesNoise> suite, size_t index,
                                 Prediction prediction);

// A step in every test is missed in some of them, and through their residuals it would pass for
// noise. The first function is given the commits of all the steps in a suite of so many `series`,
// and returns those at which much of it stepped. The second takes the steps at those commits out of
// a prediction, so that they stay in the series.
std::vector<uint32_t> SuiteWideSteps(std::vector<uint32_t> steps, size_t series);
std::vector<double> WithoutSuiteWideSteps(std::vector<double> noise,
                                          std::span<const uint32_t> commits,
                                          std::span<const uint32_t> wide);

}  // namespace perfstream
