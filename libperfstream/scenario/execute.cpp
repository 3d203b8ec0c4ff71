#include "scenario/execute.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "base/clock.h"
#include "base/files.h"
#include "base/number.h"
#include "base/text.h"
#include "process/program.h"
#include "scenario/display.h"

namespace perfstream {
namespace {

using Variables = std::map<std::string, std::optional<std::string>>;

constexpr const char* kInjector = "Injector";
constexpr double kMaxClientSeconds = 6 * 3600;

int64_t TraceClock() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * int64_t{1'000'000'000} + now.tv_nsec;
}

class ScenarioExecutor {
 public:
  ScenarioExecutor(const ScenarioPlan& plan, const std::string& prefix, Variables environment,
                   ScenarioProcesses& processes, TraceNotes& notes,
                   const CommandPrefix& command_prefix)
      : plan_(plan),
        prefix_(prefix),
        environment_(std::move(environment)),
        processes_(processes),
        notes_(notes),
        command_prefix_(command_prefix) {
    environment_["XDG_RUNTIME_DIR"] = processes.sockets();
    environment_["XDG_CONFIG_HOME"] =
        processes.sockets();  // the user's settings would change results
    environment_["WAYLAND_SOCKET"] = std::nullopt;
  }

  void Execute() {
    StartDisplay();
    for (const ServerPlan& server : plan_.servers) StartServer(server);
    WaitForIdleServers();
    // Its device must exist before a client can have the focus.
    Child* injector = plan_.input ? &StartInjector(*plan_.input) : nullptr;
    for (const ClientPlan& client : plan_.clients) {
      if (!client.finishes) StartClient(client);
    }
    const bool focused_early = injector != nullptr && !plan_.Client(plan_.input->client).finishes;
    if (focused_early) FocusClient(*plan_.input, *injector);

    notes_.from = TraceClock();
    const double end = MonotonicNow() + plan_.duration;
    for (const ClientPlan& client : plan_.clients) {
      if (client.finishes) StartClient(client);
    }
    if (injector != nullptr && !focused_early) FocusClient(*plan_.input, *injector);
    if (injector != nullptr) Inject(*plan_.input, *injector);
    for (const ClientPlan& client : plan_.clients) {
      if (client.finishes) processes_.AwaitEnd(client.name, kMaxClientSeconds);
    }
    processes_.WaitFor([] { return false; }, end - MonotonicNow());
    notes_.to = TraceClock();

    WaitForPendingFrames();
    // glmark2 exits with 0 when its server dies under it.
    for (const ServerPlan& server : plan_.servers) AwaitAnswer(server);
    for (const ClientPlan& client : plan_.clients) RecordPids(client);
  }

 private:
  std::string InjectorPath() const { return prefix_ + "/libexec/perfstream/perfstream-injector"; }

  std::string WindowTitle(const ServerPlan& server) const {
    return server.name + " of " +
           processes_.directory().substr(processes_.directory().rfind('/') + 1);
  }

  std::string Expand(std::string text, const ServerPlan& server) const {
    const Label placeholders[] = {{"{socket}", server.name},
                                  {"{host}", server.host},
                                  {"{width}", std::to_string(server.width)},
                                  {"{height}", std::to_string(server.height)},
                                  {"{window}", WindowTitle(server)},
                                  {"{bin}", prefix_ + "/bin"}};
    for (const auto& [from, to] : placeholders) text = ReplaceAll(text, from, to);
    return text;
  }

  // Only a server that draws on X gets DISPLAY. Any other process might prefer X to Wayland.
  ChildOptions OptionsFor(const ProcessPlan& process, const ServerPlan& server, bool x11) const {
    ChildOptions options{.environment = x11 ? display_ : Variables{{"DISPLAY", std::nullopt}},
                         .directory = plan_.directory};
    options.environment.insert(environment_.begin(), environment_.end());
    options.environment["WAYLAND_DISPLAY"] = server.name;
    // PATH is set explicitly, so that a version's programs come before those beside perfstream.
    options.environment["PATH"] = Environment("PATH");
    for (const auto& [name, value] : process.environment) {
      options.environment[name] = Expand(value, server);
    }
    for (const std::string& word : process.command) {
      options.arguments.push_back(Expand(word, server));
    }
    return options;
  }

  void Launch(const std::string& name, ChildOptions& options, bool finishes) {
    const std::vector<std::string> words =
        command_prefix_ ? command_prefix_(name) : std::vector<std::string>();
    options.arguments.insert(options.arguments.begin(), words.begin(), words.end());
    processes_.Start(name, options, finishes);
  }

  void RecordPids(const ProcessPlan& process) {
    std::vector<int64_t>& known = notes_.processes[process.name];
    for (const int64_t pid : processes_.Pids(process.name)) {
      if (std::count(known.begin(), known.end(), pid) == 0) known.push_back(pid);
    }
  }

  void StartDisplay() {
    int width = 0;
    int height = 0;
    for (const ServerPlan& server : plan_.servers) {
      if (!server.x11) continue;
      width = std::max(width, server.width);
      height = std::max(height, server.height);
    }
    if (width > 0) display_ = ProvideDisplay(processes_, InjectorPath(), width, height);
  }

  void AwaitAnswer(const ServerPlan& server) {
    processes_.Await(server.name, "answer on its Wayland socket",
                     [&] { return WaylandAnswers(processes_.sockets() + "/" + server.name); });
    RecordPids(server);
  }

  void StartServer(const ServerPlan& server) {
    ChildOptions options = OptionsFor(server, server, server.x11);
    // If we are killed, everything gets TERM at once, and a Mir whose host is gone ignores that.
    if (const auto setpriv = FindProgram("setpriv")) {
      options.arguments.insert(options.arguments.begin(), {*setpriv, "--pdeathsig", "KILL", "--"});
    }
    Launch(server.name, options, false);
    AwaitAnswer(server);
  }

  void WaitForIdleServers() {
    const auto server = std::find_if(plan_.servers.begin(), plan_.servers.end(),
                                     [](const ServerPlan& each) { return each.settle; });
    if (server == plan_.servers.end() || processes_.WaitUntilIdle(plan_.timeout)) return;
    throw ProcessFailure(server->name, fmt::format("or another server was still busy after {} s; "
                                                   "if it never rests, set settle = false",
                                                   plan_.timeout));
  }

  // If some process never goes idle, this waits for one second only.
  void WaitForPendingFrames() {
    const bool rests = std::all_of(plan_.clients.begin(), plan_.clients.end(),
                                   [](const ClientPlan& client) { return client.rests; }) &&
                       std::all_of(plan_.servers.begin(), plan_.servers.end(),
                                   [](const ServerPlan& server) { return server.settle; });
    processes_.WaitUntilIdle(rests ? plan_.timeout : 1);
  }

  // Returns the client's end of a socket over which it asks what to do.
  int ServeCallback(const ClientPlan& client) {
    int ends[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
      throw SystemError("cannot make a socket");
    }
    processes_.Listen(ends[0], [ours = ends[0], &client] {
      InputEvent event;
      if (recv(ours, &event, sizeof event, 0) != sizeof event) return false;
      const char draw = client.on_input(event) ? 1 : 0;
      return send(ours, &draw, 1, MSG_NOSIGNAL) == 1;
    });
    processes_.Listen(ends[1], nullptr);  // only to be closed with the processes
    return ends[1];
  }

  void StartClient(const ClientPlan& client) {
    ChildOptions options = OptionsFor(client, plan_.Server(client.server), false);
    if (!client.adapter.empty())
      options.output = Redirect::File(processes_.OutputPath(client.name));
    if (client.on_input) {
      options.input = Redirect::Descriptor(ServeCallback(client));
      options.environment[kCallbackVariable] = "1";
    }
    Launch(client.name, options, client.finishes);
    if (!client.ready.empty()) {
      processes_.AwaitText(client.name, "print " + Quote(Trim(client.ready)), client.ready);
    }
    RecordPids(client);
  }

  Child& StartInjector(const InputPlan& input) {
    const ServerPlan& server = plan_.OutermostServer(plan_.Client(input.client));
    ChildOptions options = OptionsFor({.command = input.command}, server, server.x11);
    options.arguments.insert(
        options.arguments.begin(),
        {InjectorPath(), input.method, std::to_string(static_cast<int>(input.kind)), input.key,
         std::to_string(input.count), FormatExact(input.interval),
         server.x11 ? WindowTitle(server) : "",
         std::to_string(processes_.Pids(server.name).back())});
    Child& injector = processes_.Start(kInjector, options);
    processes_.AwaitText(kInjector, "get its device to " + server.name, kReadyLine);
    return injector;
  }

  // Makes sure that input will reach the client.
  void FocusClient(const InputPlan& input, const Child& injector) {
    const ClientPlan& client = plan_.Client(input.client);
    if (client.has_behavior && input.kind == InputKind::kKey) {
      processes_.AwaitText(client.name, "get the keyboard", kKeyboardFocusLine);
    } else if (client.has_behavior) {
      // A server notices what is under the pointer only when it moves.
      processes_.Await(client.name, "get the pointer", [&] {
        injector.Signal(SIGUSR2);
        return processes_.WaitFor(
            [&] { return processes_.HasPrinted(client.name, kPointerFocusLine); }, 1);
      });
    }
    WaitForPendingFrames();
  }

  int64_t Handled(const ClientPlan& client) const {
    const std::string log = EndOfFile(processes_.LogPath(client.name));
    const size_t start = log.rfind(kHandledPrefix);
    if (start == std::string::npos) return 0;
    const std::string_view rest = std::string_view(log).substr(start + kHandledPrefix.size());
    return ParseInteger(rest.substr(0, rest.find('\n'))).value_or(0);
  }

  void Inject(const InputPlan& input, const Child& injector) {
    const ClientPlan& client = plan_.Client(input.client);
    const int64_t before = Handled(client);
    injector.Signal(SIGUSR1);
    // A command may be slower than the schedule.
    const double each = input.interval + (input.command.empty() ? 0 : plan_.timeout);
    if (!processes_.WaitFor([&] { return processes_.HasPrinted(kInjector, kSentLine); },
                            (input.count + 1) * each + plan_.timeout)) {
      throw ProcessFailure(kInjector, "did not send all the input in time");
    }
    injector.Signal(SIGUSR2);
    if (!client.has_behavior) return;
    // A slow client has the timeout for each event that is left.
    for (int64_t seen = Handled(client); seen < before + input.count; seen = Handled(client)) {
      const auto has_more = [&] {
        injector.Signal(SIGUSR2);
        return Handled(client) > seen;
      };
      if (!processes_.WaitFor(has_more, plan_.timeout)) {
        throw ProcessFailure(client.name, fmt::format("received {} of {}", seen - before,
                                                      Count(input.count, "input event")));
      }
    }
  }

  const ScenarioPlan& plan_;
  const std::string& prefix_;
  Variables environment_;
  Variables display_;
  ScenarioProcesses& processes_;
  TraceNotes& notes_;
  const CommandPrefix& command_prefix_;
};

}  // namespace

void ExecuteScenario(const ScenarioPlan& plan, const std::string& prefix, Variables environment,
                     ScenarioProcesses& processes, TraceNotes& notes,
                     const CommandPrefix& command_prefix) {
  ScenarioExecutor(plan, prefix, std::move(environment), processes, notes, command_prefix)
      .Execute();
}

}  // namespace perfstream
