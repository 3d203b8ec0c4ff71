#include "baseline/stream/from_store.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/io.h"
#include "baseline/stream/compare.h"
#include "model/stream.h"
#include "process/child.h"
#include "process/history.h"

namespace perfstream {

bool BaselineIsStored(const std::vector<Result>& run, const StoreRequest& request) {
  return !request.db.empty() || (!HoldsBaseline(run) && !Environment("PERFSTREAM_DB").empty());
}

std::vector<Doubt> AddStoredBaseline(const std::vector<Result>& run, const StoreRequest& request,
                                     StreamBaseline& baseline) {
  if (std::ranges::none_of(run, &Result::IsTest)) return {};
  // Unlike a pipe, a file takes all of the run whether or not the child lives to read it.
  const int file = memfd_create("run", MFD_CLOEXEC);
  if (file < 0) throw SystemError("cannot hand the run to perfstream-history");
  Output output = Output::ToDescriptor(file, "the input of perfstream-history");
  ResultWriter writer(&output);
  for (const Result& result : run) {
    if (!result.IsError()) writer.Write(result);
  }
  writer.Finish();
  lseek(file, 0, SEEK_SET);

  std::vector<std::string> options{"--baseline-for", "-"};
  if (!request.policy_file.empty()) options.push_back("--policy=" + request.policy_file);
  if (!request.against.empty()) options.push_back("--against=" + request.against);
  Child child({.arguments = HistoryCommand(request.db, options),
               .input = Redirect::Descriptor(file),
               .output = Redirect::Pipe()});
  ResultReader in(child.TakeOutput());
  in.AllowEmpty();
  baseline.TakeNamesAsCurrent();
  std::vector<Doubt> doubts;
  for (Result result; in.Next(result);) {
    baseline.Add(result);
    doubts.insert(doubts.end(), result.doubts.begin(), result.doubts.end());
  }
  if (const Exit exit = child.Reap(); exit.status != 0 && !in.outcome().broken) {
    baseline.Add(ErrorTest("perfstream-history " + exit.Describe()));
  }
  return doubts;
}

}  // namespace perfstream
