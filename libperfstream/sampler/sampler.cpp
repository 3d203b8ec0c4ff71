#include "sampler/sampler.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "base/error.h"
#include "base/files.h"
#include "sampler/address_space.h"
#include "sampler/waits.h"

namespace perfstream {
namespace {

using recorder::Event;

// Not a round number, which would keep in step with a program's timers.
constexpr uint64_t kShortestPeriod = 499'000;
constexpr double kMostSamplesPerRun = 5000;
constexpr double kShareWorthNoting = 0.05;
constexpr double kShareOfCutStacksWorthNoting = 0.5;

struct RecordedEvent {
  Event event;
  std::string_view bytes;
};

// In order of time. A recorder that was killed may have left its last event unfinished.
std::vector<RecordedEvent> EventsOf(std::string_view recording) {
  std::vector<RecordedEvent> events;
  for (Event event; recording.size() >= sizeof event;) {
    std::memcpy(&event, recording.data(), sizeof event);
    recording.remove_prefix(sizeof event);
    if (event.bytes > recording.size()) break;
    events.push_back({event, recording.substr(0, event.bytes)});
    recording.remove_prefix(event.bytes);
  }
  std::ranges::stable_sort(events, {}, [](const RecordedEvent& one) { return one.event.time; });
  return events;
}

}  // namespace

Sampling Sampling::ForCpuSeconds(double seconds) {
  return {kShortestPeriod *
          static_cast<uint64_t>(1 + 1e9 * seconds / kShortestPeriod / kMostSamplesPerRun)};
}

std::vector<std::string> Sampling::Prefix(const std::string& recorder,
                                          const std::string& recording) const {
  return {recorder, recording, std::to_string(period), waits ? "waits" : "cpu"};
}

std::string RecorderProgram(const std::string& prefix) {
  return AbsolutePath(prefix + "/libexec/perfstream/perfstream-recorder");
}

class RecordingReader::Replay {
 public:
  Replay(RecordingReader& reader, const RecordedRun& recorded, size_t run, ProfileBuilder& profile)
      : reader_(reader), recorded_(recorded), run_(run), profile_(profile) {}

  void Run() {
    const std::string recording = ReadFile(recorded_.recording);
    for (const auto& [event, bytes] : EventsOf(recording)) {
      waits_.Notice(event);
      Apply(event, bytes);
    }
    waits_.ForEachWait([&](const Stack& stack, double time) { Add(kWaitingFrame, stack, time); });
    // The run counts even if it was too short for a sample.
    Add(kKernelFrame, {}, recorded_.from == 0 ? unseen_kernel_ : 0);
    for (const Binary* binary : sampled_) binary->AddFacts(profile_.facts());
    AddNotes();
  }

 private:
  void Apply(const Event& event, std::string_view bytes) {
    switch (event.kind) {
      case Event::kSample:
      case Event::kKernelSample:
        if (event.time < recorded_.from || event.time > recorded_.to) return;
        ++samples_;
        return Add(event.kind == Event::kSample ? "" : kKernelFrame, StackOf(event, bytes),
                   static_cast<double>(recorded_.sampling.period));
      case Event::kWaitStack:
      case Event::kLockStack:
        return waits_.SetStack(event, StackOf(event, bytes));
      case Event::kMap:
        return spaces_[event.pid].Map(event.map.start, event.map.size,
                                      {reader_.BinaryNamed(std::string(bytes)), event.map.offset});
      case Event::kFork:
        if (event.pid != event.count) spaces_[event.pid] = AddressSpace(spaces_[event.count]);
        return;
      case Event::kExec:
        spaces_.erase(event.pid);
        return;
      case Event::kLost:
        lost_ += static_cast<double>(event.count);
        return;
      case Event::kUnseenKernel:
        unseen_kernel_ = static_cast<double>(event.count);
        return;
      default:
        return;
    }
  }

  Stack StackOf(const Event& event, std::string_view bytes) {
    const Unwound unwound = spaces_[event.pid].Unwind(event.registers, bytes);
    if (event.kind == Event::kSample && !unwound.whole) ++cut_;
    Stack stack;
    for (const CodePlace& place : unwound.places) {
      Stack& frames = frames_[place];
      if (frames.empty()) {
        for (const SourceFrame& frame : place.binary->FramesAt(place.offset)) {
          frames.push_back(profile_.Frame(frame.function, frame.line));
        }
        sampled_.insert(place.binary);
      }
      stack.insert(stack.end(), frames.begin(), frames.end());
    }
    return stack;
  }

  void Add(std::string_view leaf, Stack stack, double time) {
    if (!leaf.empty()) stack.insert(stack.begin(), profile_.NamedFrame(leaf));
    if (!recorded_.process.empty())
      stack.push_back(profile_.NamedFrame("[" + recorded_.process + "]"));
    profile_.Add(stack, run_, recorded_.weight * time);
  }

  void AddNotes() {
    std::set<std::string>& notes = profile_.facts().notes;
    const double sampled = samples_ * static_cast<double>(recorded_.sampling.period);
    if (lost_ > kShareWorthNoting * samples_) {
      notes.insert("some samples were lost, so the figures are too low; try a quieter machine");
    }
    if (cut_ > kShareOfCutStacksWorthNoting * samples_ && samples_ > 100) {
      notes.insert("most stacks are cut short, so outer callers are missing");
    }
    if (unseen_kernel_ > kShareWorthNoting * sampled && samples_ > 100) {
      notes.insert(
          "time in the kernel has no caller here; 'sysctl kernel.perf_event_paranoid=1' shows it");
    }
  }

  RecordingReader& reader_;
  const RecordedRun& recorded_;
  size_t run_;
  ProfileBuilder& profile_;
  std::unordered_map<uint64_t, AddressSpace> spaces_;  // by process
  std::map<CodePlace, Stack> frames_;
  std::set<const Binary*> sampled_;
  WaitTally waits_;
  double samples_ = 0;
  double cut_ = 0;
  double lost_ = 0;
  double unseen_kernel_ = 0;
};

RecordingReader::RecordingReader(Locator locate) : locate_(std::move(locate)) {}
RecordingReader::~RecordingReader() = default;

Binary* RecordingReader::BinaryNamed(const std::string& name) {
  const bool is_file = name.starts_with('/') && !name.starts_with("//");
  // A command may build a program anew for each run, or map a device.
  struct stat status = {};
  const bool readable =
      is_file && (locate_ || (stat(name.c_str(), &status) == 0 && S_ISREG(status.st_mode)));
  std::unique_ptr<Binary>& binary =
      binaries_[fmt::format("{} {} {}", status.st_mtim.tv_sec, status.st_mtim.tv_nsec, name)];
  if (!binary) {
    const std::string path = !readable ? "" : locate_ ? locate_(name) : name;
    binary = std::make_unique<Binary>(name.starts_with("//") ? "[generated code]" : name, path);
  }
  return binary.get();
}

void RecordingReader::Read(const RecordedRun& recorded, size_t run, ProfileBuilder& profile) {
  Replay(*this, recorded, run, profile).Run();
}

}  // namespace perfstream
