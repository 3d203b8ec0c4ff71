#include "scenario/tracer.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cmath>

#include "base/text.h"
#include "process/program.h"

namespace perfstream {
namespace {

constexpr const char* kTracerName = "LTTng";
constexpr int kSubBuffers = 4;
// Root's daemon would be the whole machine's, so root runs one as this user. A process talks to
// whichever daemon its LTTNG_HOME names, whoever owns it.
constexpr uid_t kNobody = 65534;

}  // namespace

Tracer::Tracer(ScenarioProcesses& processes)
    : processes_(processes), home_(processes.directory() + "/lttng") {}

std::map<std::string, std::optional<std::string>> Tracer::environment() const {
  // With the usual limits, a process on a busy machine would go on untraced.
  const long seconds = std::lround(std::ceil(processes_.timeout()));
  return {{"LTTNG_HOME", home_},
          {"LTTNG_UST_REGISTER_TIMEOUT", std::to_string(seconds * 1000)},
          {"LTTNG_APP_SOCKET_TIMEOUT", std::to_string(seconds)},
          {"LTTNG_UST_WITHOUT_BADDR_STATEDUMP", "1"}};
}

ChildOptions Tracer::AsTracingUser(const std::vector<std::string>& arguments) const {
  ChildOptions options{.environment = environment(), .directory = "/"};
  if (geteuid() == 0) {
    const std::string id = std::to_string(kNobody);
    options.arguments = {"setpriv",        "--reuid",     id,    "--regid", id,
                         "--clear-groups", "--pdeathsig", "keep"};
  }
  options.arguments.insert(options.arguments.end(), arguments.begin(), arguments.end());
  return options;
}

bool Tracer::Succeeds(std::vector<std::string> arguments, const Redirect& errors) {
  // As a member of the group "tracing", it would talk to the machine's daemon.
  arguments.insert(arguments.begin(), {"lttng", "--no-sessiond", "--group=perfstream-none"});
  ChildOptions options = AsTracingUser(arguments);
  options.errors = errors;
  const std::optional<Exit> exit = Child(options).Wait(processes_.timeout());
  return exit && exit->status == 0;
}

void Tracer::Control(const std::vector<std::string>& arguments) {
  if (!Succeeds(arguments, Redirect::File(processes_.LogPath(kTracerName)))) {
    throw ProcessFailure(kTracerName, "failed or timed out at: lttng " + Join(arguments, " "));
  }
}

void Tracer::Start(const ScenarioPlan& plan) {
  if (!FindProgram("lttng-sessiond")) {
    throw ProcessFailure(kTracerName, "is not installed: there is no lttng-sessiond (lttng-tools)");
  }
  if (mkdir(home_.c_str(), 0700) != 0 ||
      (geteuid() == 0 && (chown(home_.c_str(), kNobody, kNobody) != 0 ||
                          chmod(processes_.directory().c_str(), 0711) != 0))) {
    throw SystemError("cannot make LTTng's directory " + home_);
  }
  processes_.Start(kTracerName, AsTracingUser({"lttng-sessiond", "--no-kernel"}));
  processes_.Await(kTracerName, "answer", [&] { return Succeeds({"list"}, Redirect::Null()); });

  Control({"create", "scenario", "--output", trace_directory()});
  Control({"enable-channel", "--userspace", "events", fmt::format("--num-subbuf={}", kSubBuffers),
           fmt::format("--subbuf-size={}k", plan.buffer_kib / kSubBuffers)});
  std::vector<std::string> events = plan.events;
  if (events != std::vector<std::string>{"*"}) {
    std::erase(events, "perfstream:*");
    events.emplace_back("perfstream:*");
  }
  Control({"enable-event", "--userspace", "--channel=events", "--", Join(events, ",")});
  Control({"add-context", "--userspace", "--channel=events", "--type=vpid", "--type=vtid",
           "--type=procname"});
  Control({"start"});
  tracing_ = true;
}

void Tracer::Finish() {
  if (!tracing_) return;
  tracing_ = false;
  Control({"destroy", "scenario"});
}

}  // namespace perfstream
