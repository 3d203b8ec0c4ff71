#include "stats/test_regression.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "stats/vectors.h"

namespace perfstream {
namespace {

using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;

constexpr double kMostDeviations = 3;  // A value further out predicts no more than one this far.
constexpr double kRidge = 0.15;        // For each commit and each test.
constexpr double kOwnDeviations = 2;   // What lies further from its prediction is a test's own.
constexpr int kPasses = 4;

// Gauss and Jordan's elimination. The matrix is positive definite, so it needs no pivoting.
void Invert(Matrix& matrix) {
  for (size_t i = 0; i < matrix.size(); ++i) {
    const double pivot = std::exchange(matrix[i][i], 1);
    for (double& entry : matrix[i]) entry /= pivot;
    for (size_t row = 0; row < matrix.size(); ++row) {
      if (row != i) AddMultiple(matrix[row], -std::exchange(matrix[row][i], 0), matrix[i]);
    }
  }
}

// How alike each two commits are, summed over all the tests, with the ridge on the diagonal.
Matrix Similarities(std::span<const Departures> suite) {
  const size_t commits = suite.front().commits.size();
  Matrix matrix(commits, Vector(commits));
  for (size_t i = 0; i < commits; ++i) {
    for (const Departures& test : suite) AddMultiple(matrix[i], test.commits[i], test.commits);
    matrix[i][i] += kRidge * static_cast<double>(commits + suite.size());
  }
  return matrix;
}

// One test's regression on the others.
struct TestFit {
  Vector weights;        // Of the commits.
  double deviation = 0;  // Of what it leaves unexplained.
};

// The formula of Sherman and Morrison takes the test itself out of `inverse`. Dividing a commit's
// weight by the diagonal then gives its error as if it had not been learnt from.
TestFit FitTest(const Matrix& inverse, const Vector& own, Vector& predicted) {
  TestFit fit;
  fit.weights.reserve(own.size());
  for (const Vector& row : inverse) fit.weights.push_back(Dot(row, own));
  const double rest = 1 - Dot(own, fit.weights);
  predicted.resize(own.size());
  double squares = 0;
  for (size_t i = 0; i < own.size(); ++i) {
    const double weight = fit.weights[i] /= rest;
    const double error = weight / (inverse[i][i] + rest * weight * weight);
    predicted[i] = own[i] - error;
    squares += error * error;
  }
  fit.deviation = std::sqrt(squares / static_cast<double>(own.size()));
  return fit;
}

// A few related tests that really changed would pass for the machine, and explain each other away.
// So each pass draws the values that the others cannot explain towards zero.
Vector PredictRun(std::span<const Departures> suite, std::span<const TestFit> fits, size_t run) {
  Vector values(suite.size());
  for (size_t t = 0; t < suite.size(); ++t) values[t] = suite[t].runs[run];
  Vector predicted(suite.size());
  for (int pass = 0; pass < kPasses; ++pass) {
    Vector similarity(suite.front().commits.size());
    for (size_t t = 0; t < suite.size(); ++t) AddMultiple(similarity, values[t], suite[t].commits);
    for (size_t t = 0; t < suite.size(); ++t) {
      const TestFit& fit = fits[t];
      predicted[t] = Dot(fit.weights, similarity) - values[t] * Dot(fit.weights, suite[t].commits);
      const double own = suite[t].runs[run];
      const double reach = kOwnDeviations * fit.deviation;
      const double explained = std::clamp(own, predicted[t] - reach, predicted[t] + reach);
      values[t] = std::clamp(explained, std::min(own, 0.0), std::max(own, 0.0));
    }
  }
  return predicted;
}

}  // namespace

std::vector<Departures> PredictFromOtherTests(std::vector<Departures> suite) {
  for (Departures& test : suite) {
    for (Vector* values : {&test.commits, &test.runs}) {
      for (double& value : *values) value = std::clamp(value, -kMostDeviations, kMostDeviations);
    }
  }
  Matrix inverse = Similarities(suite);
  Invert(inverse);

  std::vector<Departures> predicted(suite.size());
  std::vector<TestFit> fits;
  fits.reserve(suite.size());
  for (size_t t = 0; t < suite.size(); ++t) {
    fits.push_back(FitTest(inverse, suite[t].commits, predicted[t].commits));
  }
  for (size_t run = 0; run < suite.front().runs.size(); ++run) {
    const Vector values = PredictRun(suite, fits, run);
    for (size_t t = 0; t < suite.size(); ++t) predicted[t].runs.push_back(values[t]);
  }
  return predicted;
}

}  // namespace perfstream
