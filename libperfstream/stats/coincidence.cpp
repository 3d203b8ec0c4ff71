// Noise moves a step by a commit or two, differently in each series, so one cause shows up at
// several commits. But in a busy history, unrelated steps lie side by side too. A step therefore
// leaves its own best place only if that costs less likelihood than the coincidence explains, and
// a coincidence explains more the rarer steps are. A clear step never moves.
//
// Merging all steps within a fixed distance was rejected: it blames one commit for its neighbour's
// plain regression.

#include "stats/coincidence.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <queue>
#include <utility>

namespace perfstream {
namespace {

// The most log likelihood that a step gives up to join one other. One test's series on different
// machines have far more reason to step together than different tests have.
constexpr double kMostForOneTest = 9;
constexpr double kMostForManyTests = 4;
constexpr uint32_t kNeighbourhood = 5;  // commits

// Steps that are taken to have one cause, and their cost at each commit that suits them all.
struct Cause {
  std::vector<size_t> steps;
  std::map<uint32_t, double> costs;

  // The latest of the best, since a series that skips commits fits several alike.
  uint32_t Best() const {
    return std::min_element(costs.rbegin(), costs.rend(),
                            [](const auto& a, const auto& b) { return a.second < b.second; })
        ->first;
  }
};

Cause CauseOf(const StepPlaces& step, size_t index) {
  // The cause of a step over very many commits is looked for only among the latest of them.
  constexpr uint32_t kMostCommits = 64;
  Cause cause{{index}};
  for (size_t i = 0; i < step.costs.size(); ++i) {
    const uint32_t last = step.commits[i + 1];
    const uint32_t first = std::max(step.commits[i] + 1, last - std::min(last, kMostCommits));
    for (uint32_t commit = first; commit <= last; ++commit) cause.costs[commit] = step.costs[i];
  }
  return cause;
}

void Absorb(Cause& cause, const Cause& other) {
  cause.steps.insert(cause.steps.end(), other.steps.begin(), other.steps.end());
  std::erase_if(cause.costs, [&](const auto& entry) { return !other.costs.contains(entry.first); });
  for (auto& [commit, cost] : cause.costs) cost += other.costs.at(commit);
  const double least = cause.costs.at(cause.Best());
  for (auto& [commit, cost] : cause.costs) cost -= least;
}

// The log likelihood that a cause may give up in order to be at `commit`. It grows as steps get
// rarer elsewhere, and as more of them crowd at this commit than chance would put there. `best_at`
// counts the causes by their own best commits.
double Allowance(const std::map<uint32_t, double>& best_at, uint32_t commit, size_t commit_count,
                 double most) {
  const auto first = best_at.lower_bound(commit - std::min(commit, kNeighbourhood));
  const auto last = best_at.upper_bound(commit + kNeighbourhood);
  const double elsewhere = static_cast<double>(best_at.size()) - std::distance(first, last);
  const double commits =
      std::max(static_cast<double>(commit_count) - 2 * kNeighbourhood, elsewhere + 1);
  // Of unrelated steps at one commit, from the share of commits that have any. It is never quite 0.
  const double rate = -std::log1p(-(elsewhere + 0.02) / commits);
  double crowd = 0;  // at this commit and the two beside it
  for (auto each = first; each != last; ++each) {
    if (each->first + 1 >= commit && each->first <= commit + 1) crowd += each->second;
  }
  const double by_chance = 3 * rate + 2 * std::sqrt(3 * rate);
  return std::min(-std::log(rate), most) + std::log(std::max(1.0, crowd - 1 - by_chance));
}

// Joins causes, at the most convincing commit first. A cause that has been joined has no steps.
std::vector<Cause> Join(std::vector<Cause> causes, size_t commit_count, double most) {
  if (causes.size() < 2) return causes;
  std::map<uint32_t, std::vector<size_t>> possible_at;
  std::map<uint32_t, double> best_at;
  for (size_t i = 0; i < causes.size(); ++i) {
    for (const auto& [commit, cost] : causes[i].costs) possible_at[commit].push_back(i);
    ++best_at[causes[i].Best()];
  }
  const auto allowance = [&](uint32_t commit) {
    return Allowance(best_at, commit, commit_count, most);
  };
  const auto gain_at = [&](uint32_t commit) {
    const double allowed = allowance(commit);
    double gain = -std::abs(allowed);  // The first to come is no coincidence.
    for (const size_t i : possible_at[commit]) {
      if (!causes[i].steps.empty()) gain += std::max(0.0, allowed - causes[i].costs.at(commit));
    }
    return gain;
  };

  std::priority_queue<std::pair<double, uint32_t>> queue;
  for (const auto& [commit, possible] : possible_at) queue.emplace(gain_at(commit), commit);
  std::vector<Cause> joined;
  while (!queue.empty() && queue.top().first > 0) {
    const auto [hoped, commit] = queue.top();
    queue.pop();
    if (const double gain = gain_at(commit); gain < hoped) {
      queue.emplace(gain, commit);  // Some of its causes have gone elsewhere.
      continue;
    }
    const double allowed = allowance(commit);
    Cause together;
    for (const size_t i : possible_at[commit]) {
      if (causes[i].steps.empty() || causes[i].costs.at(commit) >= allowed) continue;
      if (together.steps.empty()) {
        together = causes[i];
      } else {
        Absorb(together, causes[i]);
      }
      causes[i].steps.clear();
    }
    joined.push_back(std::move(together));
  }
  for (Cause& cause : causes) {
    if (!cause.steps.empty()) joined.push_back(std::move(cause));
  }
  return joined;
}

}  // namespace

std::vector<size_t> PlaceTogether(std::span<const StepPlaces> steps, size_t commit_count) {
  std::map<size_t, std::vector<Cause>> of_test;
  for (size_t i = 0; i < steps.size(); ++i) of_test[steps[i].test].push_back(CauseOf(steps[i], i));
  std::vector<Cause> causes;
  for (auto& [test, own] : of_test) {
    std::ranges::move(Join(std::move(own), commit_count, kMostForOneTest),
                      std::back_inserter(causes));
  }
  std::vector<size_t> places(steps.size());
  for (const Cause& cause : Join(std::move(causes), commit_count, kMostForManyTests)) {
    const uint32_t commit = cause.Best();
    for (const size_t i : cause.steps) {
      places[i] = std::ranges::lower_bound(steps[i].commits, commit) - steps[i].commits.begin() - 1;
    }
  }
  return places;
}

}  // namespace perfstream
