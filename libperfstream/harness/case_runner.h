// Measures one case on one version, run after run.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/cpu_bound.h"
#include "harness/plan.h"
#include "harness/prepared_version.h"
#include "harness/reported_results.h"
#include "model/result.h"

namespace perfstream {

// Whatever runs a command throws Failure, which the caller hands to End.
class CaseRunner {
 public:
  CaseRunner(PreparedVersion& version, const Case& subject, Role role, MarkerAdditions& marker);

  // Prepares and warms up, once. With `watch`, the warm-ups show whether the command is CPU-bound.
  void Prepare(bool watch);
  // The results of one more run.
  std::vector<Result> Run(const std::string& round);
  // One more run on one CPU, to be judged by CPU time. Other versions may run between the two
  // calls.
  void StartPinned(int cpu);
  Result FinishPinned(const std::string& round);

  // Runs the command once, and gives the adapter that makes results of its output, if any does.
  std::optional<std::string> FindAdapter();

  // One more run, for the profile alone, unless the profile is complete. Its trouble is a note.
  void AddToProfile();
  // Hands the profile over, if there is one.
  void AttachProfile(Result& result);

  // Gives up on the case, and returns the result that says why.
  Result End(const Failure& failure, const std::string& round);

  bool ended() const { return ended_; }
  const CpuBoundCheck& cpu_bound() const { return cpu_bound_; }
  const ReportedResults& reported() const { return reported_; }

 private:
  void SetUp();
  double CountInstructions();
  void ProfileOnce();
  void Sample(const ProcessSpec& spec);
  void KeepProfile(const Profile& profile);
  void ForProfile(const std::function<void()>& work);
  std::string InStartDirectory(const std::string& file) const;
  std::string OutputFile() const;
  std::string Adapt();
  Result SizeResult(const std::string& round);
  Result BuildResult(const std::string& round);
  Result NewResult(const std::string& round);
  Result TimedResult(const Timing& timing, const std::string& round);

  PreparedVersion& version_;
  const Case& case_;
  const Test& test_;
  Role role_;
  ReportedResults reported_;
  CpuBoundCheck cpu_bound_;
  ProcessSpec spec_;
  std::vector<std::string> cleaned_;  // before each run
  std::string run_prefix_;
  size_t runs_ = 0;
  bool prepared_ = false;
  bool ended_ = false;
  Doubts& doubts_;
  Timing last_timing_;
  std::optional<ProfileBuilder> profile_;
  bool profile_complete_ = false;
  Labels labels_;
  double labelled_at_ = 0;
};

}  // namespace perfstream
