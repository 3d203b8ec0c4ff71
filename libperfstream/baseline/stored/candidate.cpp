#include "baseline/stored/candidate.h"

#include "model/order.h"

namespace perfstream {

void Candidate::Add(const Result& single) {
  if (tests.empty() || (single.labels != labels && IsOlder(single.labels, labels))) {
    labels = single.labels;
  }
  const Labels configuration = single.labels.Configuration();
  tests.try_emplace(single.test, single.former_test);
  labels_by_configuration.emplace(configuration.bytes(), single.labels);
  former_tests.Add(single);
  for (const Metric& metric : single.metrics) {
    series[{single.test, metric.name}].emplace(configuration.bytes(), configuration);
  }
  suites[single.suite].emplace(configuration.bytes(), configuration);
  runs[single.run].emplace(single.labels.WithoutRun().bytes());
  times.emplace(single.labels.Get(label::kTime));
}

bool Candidate::Holds(const Result& stored) const {
  const auto run = runs.find(stored.run);
  return run != runs.end() && run->second.contains(stored.labels.WithoutRun().bytes());
}

std::string Candidate::CurrentName(const std::string& stored, const Policy& policy) const {
  const std::string name = policy.CurrentName(stored);
  const std::string heir = tests.contains(name) ? "" : former_tests.HeirOf(name);
  return heir.empty() ? name : heir;
}

Labels Candidate::InOwnRepository(const Labels& stored) const {
  const std::string_view own = labels.Get(label::kRepository);
  return stored.Get(label::kRepository) == own ? stored : stored.With(label::kRepository, own);
}

Limits Candidate::LimitsFor(const SeriesName& name, const Labels& configuration,
                            const Policy& policy) const {
  return policy.LimitsFor(name.first, name.second,
                          labels_by_configuration.at(configuration.bytes()), tests.at(name.first));
}

}  // namespace perfstream
