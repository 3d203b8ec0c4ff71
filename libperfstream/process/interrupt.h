// Ctrl-C, TERM and HUP as an exception, so that destructors clean up.
#pragma once

#include <limits>
#include <stdexcept>

namespace perfstream {

constexpr double kForever = std::numeric_limits<double>::infinity();

// Not an Error, so that code which turns an Error into a failed test does not swallow it.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// From now on those signals do not end the program. Instead the functions below and Child::Wait
// throw Interrupted, every time. Child::Stop and Capture go on working, for cleaning up.
void CatchInterrupts();

void ThrowIfInterrupted();
void Sleep(double seconds);
// False if the time ran out. The end of a pipe counts as readable.
bool WaitUntilReadable(int descriptor, double seconds = kForever);

}  // namespace perfstream
