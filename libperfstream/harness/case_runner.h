// Measures one case on one version, run after run.
#pragma once

#include <string>
#include <vector>

#include "harness/plan.h"
#include "harness/prepared_version.h"
#include "model/result.h"

namespace perfstream {

class CaseRunner {
 public:
  CaseRunner(PreparedVersion& version, const Case& subject, Role role);

  // The results of one more run, after preparing and warming up if it is the first.
  std::vector<Result> Run();
  // Gives up on the case, and returns the result that says why.
  Result End(const Failure& failure);

  bool ended() const { return ended_; }

 private:
  void Prepare();
  void SetUp();
  Timing Execute();
  double CountInstructions();
  std::string OutputFile() const;
  void ReadOutput(std::vector<Result>& results);
  void Adopt(Result result, const Result& own, std::vector<Result>& results) const;
  Result NewResult();
  void ChooseGated(Result& result) const;

  PreparedVersion& version_;
  const Case& case_;
  const Test& test_;
  Role role_;
  ProcessSpec spec_;
  std::vector<std::string> cleaned_;  // before each run
  std::string run_prefix_;
  size_t runs_ = 0;
  bool prepared_ = false;
  bool ended_ = false;
  Labels labels_;
  double labelled_at_ = 0;
};

}  // namespace perfstream
