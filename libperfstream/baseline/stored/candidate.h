// What is known of a run that needs a baseline: its tests and labels, but none of its values.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "model/former_tests.h"
#include "policy/policy.h"

namespace perfstream {

using SeriesName = std::pair<std::string, std::string>;       // test and metric
using ConfigurationSet = std::map<std::string_view, Labels>;  // each by its own bytes

// The results of one commit of one repository on one machine.
struct Candidate {
  Labels labels;                             // of the one that was measured first
  std::map<std::string, std::string> tests;  // each with its former id, if it has one
  FormerTests former_tests;
  std::map<SeriesName, ConfigurationSet> series;
  std::map<std::string, ConfigurationSet> suites;
  std::map<std::string, std::set<std::string, std::less<>>> runs;  // labels as bytes, by run
  std::set<std::string> times;
  std::map<std::string_view, Labels> labels_by_configuration;

  void Add(const Result& single);

  // Whether a stored result is one of these, recorded before the check.
  bool Holds(const Result& stored) const;
  // The id that a stored test has today, by the policy's renames or because its adapter changed it.
  std::string CurrentName(const std::string& stored, const Policy& policy) const;
  // A stored result's labels, with the repository spelt as the candidate spells it.
  Labels InOwnRepository(const Labels& stored) const;
  // For one of its own series and configurations.
  Limits LimitsFor(const SeriesName& name, const Labels& configuration, const Policy& policy) const;
};

}  // namespace perfstream
