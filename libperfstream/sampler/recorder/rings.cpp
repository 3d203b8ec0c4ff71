#include "rings.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>

namespace perfstream::recorder {
namespace {

constexpr size_t kMostRingBytes = 2 << 20;
constexpr size_t kLeastRingBytes = 128 << 10;

// The kernel writes the registers in the order of their numbers.
#if defined(__x86_64__)
constexpr uint64_t kRegisterMask = 7ULL << 6;
Registers RegistersAt(const uint64_t* at) { return {.pc = at[2], .sp = at[1], .fp = at[0]}; }
#elif defined(__aarch64__)
constexpr uint64_t kRegisterMask = 15ULL << 29;
Registers RegistersAt(const uint64_t* at) { return {at[3], at[2], at[0], at[1]}; }
#else
constexpr uint64_t kRegisterMask = 0;
Registers RegistersAt(const uint64_t*) { return {}; }
#endif

void SetThread(const uint64_t* word, Event& event) {
  event.pid = static_cast<uint32_t>(*word);
  event.tid = static_cast<uint32_t>(*word >> 32);
}

void TranslateSample(const perf_event_header& header, const uint64_t* words,
                     const EventSink& sink) {
  const bool kernel = (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
  Event event = {.kind = kernel ? Event::kKernelSample : Event::kSample, .time = words[1]};
  SetThread(words, event);
  const uint64_t* stack = words + 3;
  if (words[2] != PERF_SAMPLE_REGS_ABI_NONE) {
    event.registers = RegistersAt(stack);
    stack += __builtin_popcountll(kRegisterMask);
  }
  // The room for the stack is followed by how much of it was filled.
  if (const uint64_t room = *stack++; room > 0) event.bytes = std::min(room, stack[room / 8]);
  sink(event, stack);
}

void Translate(const perf_event_header& header, const EventSink& sink) {
  const auto* words = reinterpret_cast<const uint64_t*>(&header + 1);
  if (header.type == PERF_RECORD_SAMPLE) return TranslateSample(header, words, sink);
  // Every other record ends with its thread and its time.
  const uint64_t* end = words + header.size / 8 - 1;
  Event event = {.time = end[-1]};
  SetThread(end - 2, event);
  const char* name = nullptr;
  switch (header.type) {
    case PERF_RECORD_SWITCH:
      if ((header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0) return;
      event.kind = (header.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0 ? Event::kSleep : Event::kWake;
      break;
    case PERF_RECORD_MMAP:
      name = reinterpret_cast<const char*>(words + 4);
      event.kind = Event::kMap;
      event.bytes = std::strlen(name);
      event.map = {words[1], words[2], words[3]};
      break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      event.kind = header.type == PERF_RECORD_FORK ? Event::kFork : Event::kExit;
      event.pid = static_cast<uint32_t>(words[0]);
      event.tid = static_cast<uint32_t>(words[1]);
      event.count = words[0] >> 32;
      break;
    case PERF_RECORD_COMM:
      if ((header.misc & PERF_RECORD_MISC_COMM_EXEC) == 0) return;
      event.kind = Event::kExec;
      break;
    case PERF_RECORD_LOST:
      event.kind = Event::kLost;
      event.count = words[1];
      break;
    default:
      return;
  }
  sink(event, name);
}

}  // namespace

int Rings::Open(pid_t pid, uint64_t period, bool switches) {
  if (kRegisterMask == 0) return ENOSYS;
  // A user without privileges may lock only so much memory, and may not see the kernel.
  for (bytes_ = kMostRingBytes;;) {
    const int trouble = Try(pid, period, switches);
    if (trouble == 0) return 0;
    Close();
    if (trouble == ENOMEM && bytes_ > kLeastRingBytes) {
      bytes_ /= 2;
    } else if (trouble != ENOMEM && sees_kernel_) {
      sees_kernel_ = false;
    } else {
      return trouble;
    }
  }
}

int Rings::Try(pid_t pid, uint64_t period, bool switches) {
  perf_event_attr wanted = {.type = PERF_TYPE_SOFTWARE, .size = sizeof wanted};
  wanted.config = PERF_COUNT_SW_CPU_CLOCK;
  wanted.sample_period = period;
  wanted.sample_type =
      PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  wanted.sample_regs_user = kRegisterMask;
  wanted.sample_stack_user = kStackBytes;
  wanted.disabled = wanted.enable_on_exec = wanted.inherit = 1;
  wanted.mmap = wanted.comm = wanted.comm_exec = wanted.task = wanted.sample_id_all = 1;
  wanted.context_switch = switches ? 1 : 0;
  wanted.exclude_kernel = sees_kernel_ ? 0 : 1;
  wanted.exclude_hv = wanted.use_clockid = wanted.watermark = 1;
  wanted.clockid = CLOCK_MONOTONIC;
  wanted.wakeup_watermark = bytes_ / 4;
  const long cpus = sysconf(_SC_NPROCESSORS_CONF);
  for (int cpu = 0; cpu < cpus; ++cpu) {
    const auto descriptor =
        static_cast<int>(syscall(SYS_perf_event_open, &wanted, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC));
    if (descriptor < 0 && errno == ENODEV) continue;  // The CPU is offline.
    if (descriptor < 0) return errno;
    rings_.push_back({descriptor, mmap(nullptr, getpagesize() + bytes_, PROT_READ | PROT_WRITE,
                                       MAP_SHARED, descriptor, 0)});
    if (rings_.back().memory == MAP_FAILED) return ENOMEM;
  }
  return rings_.empty() ? ENODEV : 0;
}

void Rings::Close() {
  for (const Ring& ring : rings_) {
    if (ring.memory != MAP_FAILED) munmap(ring.memory, getpagesize() + bytes_);
    close(ring.descriptor);
  }
  rings_.clear();
}

std::vector<pollfd> Rings::Descriptors() const {
  std::vector<pollfd> descriptors;
  descriptors.reserve(rings_.size());
  for (const Ring& ring : rings_) descriptors.push_back({ring.descriptor, POLLIN, 0});
  return descriptors;
}

void Rings::Drain(const EventSink& sink) {
  for (const Ring& ring : rings_) {
    auto* control = static_cast<perf_event_mmap_page*>(ring.memory);
    const char* data = static_cast<const char*>(ring.memory) + getpagesize();
    const uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = control->data_tail; tail < head;) {
      const size_t start = tail % bytes_;
      const auto* header = reinterpret_cast<const perf_event_header*>(data + start);
      const size_t size = header->size;
      if (const size_t before_end = bytes_ - start; size > before_end) {
        wrapped_.resize(size / 8);
        std::memcpy(wrapped_.data(), header, before_end);
        std::memcpy(wrapped_.data() + before_end / 8, data, size - before_end);
        header = reinterpret_cast<const perf_event_header*>(wrapped_.data());
      }
      Translate(*header, sink);
      __atomic_store_n(&control->data_tail, tail += size, __ATOMIC_RELEASE);
    }
  }
}

}  // namespace perfstream::recorder
