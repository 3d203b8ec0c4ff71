#include "activity.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <vector>

namespace perfstream::stopwatch {
namespace {

struct Thread {
  pid_t id;
  bool can_run;
  bool has_children;
  double cpu;  // seconds
};

std::string ReadStart(const std::string& path) {
  std::array<char, 4096> text;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const ssize_t got = file < 0 ? 0 : read(file, text.data(), text.size());
  close(file);
  return {text.data(), static_cast<size_t>(std::max<ssize_t>(got, 0))};
}

// Where the kernel lacks one of these files, the work is not seen and passes for waiting, which
// errs on the side of wall time.
void AddThreads(pid_t process, std::vector<Thread>& threads) {
  const std::string tasks = "/proc/" + std::to_string(process) + "/task/";
  DIR* folder = opendir(tasks.c_str());
  if (folder == nullptr) return;
  std::string children;
  while (const dirent* entry = readdir(folder)) {
    const pid_t id = std::atoi(entry->d_name);
    if (id <= 0) continue;
    const std::string task = tasks + entry->d_name;
    const std::string stat = ReadStart(task + "/stat");
    const size_t after_name = stat.rfind(") ");
    const char state = after_name == std::string::npos ? 'X' : stat[after_name + 2];
    if (state == 'X' || state == 'Z') continue;
    const std::string schedule = ReadStart(task + "/schedstat");
    const std::string own = ReadStart(task + "/children");
    threads.push_back(
        {id, state == 'R' && !schedule.empty(), !own.empty(), 1e-9 * std::atof(schedule.c_str())});
    children += own;
  }
  closedir(folder);
  char* next = children.data();
  while (const auto child = static_cast<pid_t>(std::strtol(next, &next, 10)))
    AddThreads(child, threads);
}

std::vector<Thread> ThreadsOf(pid_t root) {
  std::vector<Thread> threads;
  AddThreads(root, threads);
  return threads;
}

bool AllWait(const std::vector<Thread>& threads) {
  return !threads.empty() && std::ranges::none_of(threads, &Thread::can_run);
}

}  // namespace

void Activity::Sample(pid_t root, double elapsed) {
  const std::vector<Thread> threads = ThreadsOf(root);
  // The files are not read at one instant, and a child may have handed over to its parent
  // meanwhile.
  if (AllWait(threads) && AllWait(ThreadsOf(root))) waiting_ += elapsed - sampled_at_;
  sampled_at_ = elapsed;

  const bool overlap = std::ranges::count(threads, true, &Thread::can_run) > 1;
  const bool overlapped = !cpu_in_overlap_.empty();
  for (const Thread& thread : threads) {
    double& before = cpu_by_thread_[thread.id];
    const double spent = std::max(thread.cpu - before, 0.0);
    before += spent;
    cpu_ += spent;
    // What a parent did until the overlap began, it most likely did before it had the child.
    if (overlapped || overlap)
      cpu_in_overlap_[thread.id] += overlapped || !thread.has_children ? spent : 0;
  }
  if (overlap) return;
  parallel_ = parallel();
  cpu_in_overlap_.clear();
}

// By CPU time and not by the length of the overlap: on a busy machine a shell may stand in the
// queue for a long time beside its child, only to wait for it.
double Activity::parallel() const {
  double total = 0;
  double busiest = 0;
  for (const auto& [thread, spent] : cpu_in_overlap_) {
    total += spent;
    busiest = std::max(busiest, spent);
  }
  return parallel_ + total - busiest;
}

}  // namespace perfstream::stopwatch
