#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/command.h"
#include "formats/detect/recognize.h"
#include "process/child.h"
#include "process/feeder.h"

using namespace perfstream;

namespace {

bool IsRegularFile(const std::string& path) {
  struct stat status {};
  return path != "-" && !path.starts_with("/dev/") && stat(path.c_str(), &status) == 0 &&
         S_ISREG(status.st_mode);
}

void PassOn(Input stream, ResultWriter& out) {
  ResultReader in(std::move(stream));
  in.OnTrouble(PrintMessage);
  for (Result result; in.Next(result);) out.Write(result);
}

// The adapter reads `piped` if that is given, and else opens `path`.
void Convert(std::string_view adapter, const std::string& path, Input* piped, ResultWriter& out) {
  const std::vector<std::string_view> words = Words(adapter);
  ChildOptions options{.arguments = {words.begin(), words.end()},
                       .input = piped ? Redirect::Pipe() : Redirect::Null(),
                       .output = Redirect::Pipe()};
  options.arguments.insert(options.arguments.end(), {"--", piped ? "-" : path});
  Child child(options);
  std::optional<Feeder> feeder;
  if (piped) feeder.emplace(*piped, child.TakePipe(STDIN_FILENO));
  PassOn(child.TakeOutput(), out);
  if (child.Wait().status == 0 && feeder) feeder->Finish();
}

void Import(const std::string& path, Doubts& doubts, ResultWriter& out) {
  if (IsDirectory(path)) return Convert(AdapterForFolder(path), path, nullptr, out);
  if (path == "-" && isatty(STDIN_FILENO)) throw Error("no input: name a file, or pipe one in");
  Input input = Input::Open(path);
  const std::string_view start = input.Peek(kRecognizeBytes);
  if (start.starts_with(subunit::kSignature)) return PassOn(std::move(input), out);
  const std::optional<std::string> adapter = AdapterFor(start);
  if (!adapter) {
    throw Error("{}: {}; perfstream-import(1) lists the formats, and log-to-subunit reads any log",
                input.name(),
                start.empty() ? "it is empty"
                : start.size() < kRecognizeBytes
                    ? "no adapter knows this format"
                    : "no adapter knows this format, going by its first megabyte");
  }
  for (const std::string& other : OtherAdaptersFor(start)) {
    doubts.Note(fmt::format("{}: read by {}; what it also seems to hold for {} is left out",
                            input.name(), *adapter, other));
  }
  // The adapter opens a file itself, to give the same run ids, but a pipe can be read only once.
  Convert(*adapter, path, IsRegularFile(path) ? nullptr : &input, out);
}

}  // namespace

int main(int argc, char** argv) {
  Command command({.name = "perfstream-import",
                   .summary = "Recognise each file's format, and run its adapter",
                   .example = "perfstream-import results.json build.log | perfstream-table",
                   .arguments = "[FILE|FOLDER...]"},
                  argc, argv);
  return command.RunProducer([&](ResultWriter& out) {
    if (command.arguments().empty()) command.arguments().emplace_back("-");
    for (const std::string& path : command.arguments()) {
      try {
        Import(path, command.doubts(), out);
      } catch (const OutputError&) {
        throw;
      } catch (const Error& error) {
        PrintMessage(error.what());
        out.Write(ErrorTest(error.what()));
      }
    }
    return out.outcome().broken ? kExitError : kExitFine;
  });
}
