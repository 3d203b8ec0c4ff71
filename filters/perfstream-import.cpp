#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "formats/recognize.h"
#include "process/program.h"

using namespace perfstream;

namespace {

bool IsRegularFile(const std::string& path) {
  struct stat status {};
  return path != "-" && !path.starts_with("/dev/") && stat(path.c_str(), &status) == 0 &&
         S_ISREG(status.st_mode);
}

Input Convert(std::string_view adapter, const std::string& path, std::string_view bytes) {
  const std::vector<std::string_view> words = Words(adapter);
  std::vector<std::string> arguments(words.begin(), words.end());
  arguments.insert(arguments.end(), {"--", path});
  Captured done = Capture(arguments, bytes);
  if (done.output.empty()) {
    throw Error("{}: {} ended with status {}: {}", path, words[0], done.status, Trim(done.errors));
  }
  WriteStandardError(done.errors);
  return Input::FromBytes(std::move(done.output), std::string(words[0]));
}

Input Import(const std::string& path) {
  if (IsDirectory(path)) return Convert(AdapterForFolder(path), path, "");
  if (path == "-" && isatty(STDIN_FILENO)) throw Error("no input: name a file, or pipe one in");
  Input input = Input::Open(path);
  const std::string_view start = input.Peek(kRecognizeBytes);
  if (start.starts_with(subunit::kSignature)) return input;
  const std::optional<std::string> adapter = AdapterFor(start);
  if (!adapter) {
    throw Error("{}: {}; perfstream-import(1) lists the formats, and log-to-subunit reads any log",
                input.name(), start.empty() ? "it is empty" : "no adapter knows this format");
  }
  // The adapter opens a file itself, to give the same run ids, but a pipe can be read only once.
  return IsRegularFile(path) ? Convert(*adapter, path, "") : Convert(*adapter, "-", ReadAll(input));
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
        ResultReader in(Import(path));
        for (Result result; in.Next(result);) out.Write(result);
      } catch (const OutputError&) {
        throw;
      } catch (const Error& error) {
        Warn(error.what());
        out.Write(ErrorTest(error.what()));
      }
    }
    return out.outcome().broken ? kExitError : kExitFine;
  });
}
