#include "process/feeder.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "base/error.h"

namespace perfstream {
namespace {

[[noreturn]] void Copy(Input& input, Output& output, int problems) {
  try {
    do {
      output.Write(input.buffered());
      output.Flush();
      input.Skip(input.buffered().size());
    } while (input.Fill());
  } catch (const ClosedPipe&) {
    // The child says why it stopped reading.
  } catch (const std::exception& error) {
    dprintf(problems, "%s", error.what());
    _exit(1);
  }
  _exit(0);
}

}  // namespace

Feeder::Feeder(Input& input, int descriptor) : name_(input.name()) {
  Output output = Output::ToDescriptor(descriptor, "a pipe");
  StandardOutput().Flush();  // or both processes would write what it holds
  pid_ = fork();
  if (pid_ < 0) throw SystemError("cannot start a process");
  if (pid_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Copy(input, output, problem_.descriptor());
}

Feeder::~Feeder() {
  if (pid_ <= 0) return;
  kill(pid_, SIGKILL);  // It may be waiting for input that the child no longer wants.
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

void Feeder::Finish() {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  pid_ = -1;
  if (const std::string problem = problem_.Read(); !problem.empty()) throw Error("{}", problem);
  if (status != 0) throw Error("{}: it could not be read to its end", name_);
}

}  // namespace perfstream
