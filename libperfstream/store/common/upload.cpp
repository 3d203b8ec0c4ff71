#include "store/common/upload.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <unordered_map>

#include "base/clock.h"
#include "base/hash.h"
#include "model/parts.h"
#include "model/run_id.h"
#include "model/stream.h"
#include "process/scratch.h"
#include "store/common/store.h"

namespace perfstream {
namespace {

constexpr size_t kBytesInMemory = 2 << 20;

// Bytes to be read back once. The file has no name, so not even SIGKILL leaves it behind.
class Spool {
 public:
  std::string& buffer() { return file_ ? file_->buffer() : memory_; }

  void FlushIfFull() {
    if (!file_ && memory_.size() >= kBytesInMemory) MoveToFile();
    if (file_) file_->FlushIfFull();
  }

  Input Take() {
    if (!file_) return Input::FromBytes(std::move(memory_), "the upload");
    file_->Flush();
    return std::move(*reader_);
  }

 private:
  void MoveToFile() {
    const std::string folder = TemporaryRoot();
    const std::string name = "a temporary file in " + folder;
    std::string path = folder + "/perfstream-XXXXXX";
    const int descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) throw SystemError("cannot create " + name);
    file_.emplace(Output::ToDescriptor(descriptor, name));
    reader_.emplace(Input::Open(path));
    unlink(path.c_str());
    file_->buffer() = std::move(memory_);
  }

  std::string memory_;
  std::optional<Output> file_;
  std::optional<Input> reader_;
};

// Gives results the time of their test's end, or failing that of the upload.
class Dater {
 public:
  void Date(Result& result) {
    if (!result.labels.Get(label::kTime).empty()) return;
    const double time = result.envelope.ended ? TimeOfRun(result) : now_;
    if (dated_.empty() || result.labels != undated_ || time != time_) {
      undated_ = result.labels;
      time_ = time;
      dated_ = undated_.With(label::kTime, FormatTime(time));
    }
    result.labels = dated_;
  }

 private:
  // One time for the whole run keeps its results together.
  double TimeOfRun(const Result& result) {
    const std::string run(RunId::Of(result.run).base);
    return first_ends_.try_emplace(run, result.envelope.ended->seconds).first->second;
  }

  double now_ = Now();
  std::unordered_map<std::string, double> first_ends_;
  double time_ = 0;
  Labels undated_;
  Labels dated_;
};

}  // namespace

struct Upload::State {
  Spool spool;
  std::vector<Result> markers;
  uint64_t size = 0;
  uint64_t hash_of_runless = 0;
  std::optional<std::string> problem;
};

Upload::Upload() : state_(std::make_unique<State>()) {}

Upload::~Upload() = default;

uint64_t Upload::size() const { return state_->size; }

void Upload::Add(const Result& result) {
  State& state = *state_;
  if (result.IsError()) {
    if (!state.problem) state.problem = result.reason.empty() ? result.test : result.reason;
    return;
  }
  if (result.IsMarker() && result.scope) state.markers.push_back(result);
  // These only stand for stored results.
  const bool borrowed = result.role == Role::kHistory || result.role == Role::kReference;
  if (!result.IsTest() || borrowed || state.problem) return;
  ForEachPart(result, [&](const Result& part) {
    std::string& bytes = state.spool.buffer();
    const size_t start = bytes.size();
    AppendResult(part, bytes);
    if (part.run.empty()) {
      state.hash_of_runless =
          StableHash(std::string_view(bytes).substr(start), state.hash_of_runless);
    }
    ++state.size;
    state.spool.FlushIfFull();
  });
}

void Upload::ForEach(const std::function<void(const Result&)>& visit) {
  State& state = *state_;
  if (state.problem) {
    throw RequestError("nothing was stored, because the stream is broken: {}", *state.problem);
  }
  if (state.size == 0) throw RequestError("nothing was stored: the stream holds no results");
  for (const Result& marker : state.markers) visit(marker);

  ResultReader reader(state.spool.Take());
  Dater dater;
  std::unordered_map<std::string, uint64_t> repetitions;
  uint64_t count = 0;
  for (Result result; reader.Next(result); ++count) {
    if (result.IsError()) throw Error("nothing was stored: {}", result.reason);
    if (result.run.empty()) {
      // Named after the contents, so that storing it again stores nothing.
      result.run = fmt::format("{}.{}", Hex(state.hash_of_runless), repetitions[result.test]++);
      result.ordinal = count;
    }
    result.role = Role::kCandidate;
    dater.Date(result);
    visit(result);
  }
  if (count != state.size) throw Error("nothing was stored: the upload could not be read back");
}

}  // namespace perfstream
