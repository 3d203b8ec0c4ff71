#include "process/child.h"

#include <gtest/gtest.h>

#include <csignal>

#include "base/error.h"
#include "process/program.h"

namespace perfstream {
namespace {

TEST(ChildTest, OneThatIgnoresTermIsKilled) {
  Child child({.arguments = {"sh", "-c", "trap '' TERM; echo; exec sleep 600"},
               .output = Redirect::Pipe()});
  ASSERT_TRUE(child.TakeOutput().Fill());
  EXPECT_FALSE(child.Wait(0));
  EXPECT_EQ(child.Stop(0.05).signal, SIGKILL);
}

TEST(ChildTest, ItsGroupEndsWithIt) {
  Child child({.arguments = {"sh", "-c", "sleep 600 & echo $WORD; exit 3"},
               .environment = {{"WORD", "given"}},
               .output = Redirect::Pipe()});
  EXPECT_EQ(child.Wait().status, 3);
  Input output = child.TakeOutput();
  EXPECT_EQ(ReadAll(output), "given\n");  // The sleeper would hold the pipe open.
}

TEST(ChildTest, AFailureToStartIsAnError) {
  EXPECT_THROW(Child({.arguments = {"sh"}, .directory = "/no/such/directory"}), Error);
  EXPECT_EQ(Capture({"no-such-program"}).status, 127);
}

TEST(CaptureTest, MoreThanAPipeHoldsDoesNotBlock) {
  const std::string input(size_t{1} << 22, 'x');
  EXPECT_EQ(Capture({"cat"}, input).output.size(), input.size());
  EXPECT_EQ(Capture({"true"}, input).status, 0);
}

}  // namespace
}  // namespace perfstream
