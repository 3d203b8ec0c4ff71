#include <dlfcn.h>
#include <perfstream/scenario.h>

#include <array>
#include <csignal>

#include "base/files.h"
#include "base/text.h"
#include "convert.h"
#include "process/interrupt.h"
#include "scenario/run.h"
#include "trace/ctf.h"

namespace perfstream::scenario {
namespace {

// Found from this library, since the program that uses it may be anywhere.
std::string InstallationPrefix() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&InstallationPrefix), &library);
  return AbsolutePath(DirectoryOf(AbsolutePath(library.dli_fname)) +
                      "/" PERFSTREAM_LIBRARY_TO_PREFIX + "/.");
}

// A Scenario is written out as a file would be, so that both get the same checks and the same hash.
class ScenarioText {
 public:
  explicit ScenarioText(const Scenario& scenario) {
    AddSeconds("duration", scenario.duration_seconds);
    AddSeconds("timeout", scenario.timeout_seconds);
    for (const Server& server : scenario.servers) AddServer(server);
    for (const Client& client : scenario.clients) AddClient(client);
    if (scenario.input) AddInput(*scenario.input);
  }

  const std::string& text() const { return text_; }

 private:
  void Add(const std::string& key, const std::string& value) {
    if (!value.empty()) text_ += key + " = " + TomlString(value) + "\n";
  }

  void Add(const std::string& key, std::vector<std::string> words) {
    for (std::string& word : words) word = TomlString(word);
    if (!words.empty()) text_ += key + " = [" + Join(words, ", ") + "]\n";
  }

  void AddSeconds(const std::string& key, double seconds) {
    Add(key, fmt::format("{:.9f} s", seconds));
  }

  template <typename Process>
  void AddProcess(const std::string& table, const Process& process) {
    text_ += fmt::format("[{}.{}]\n", table, TomlString(process.name));
    Add("command", process.command);
    for (const auto& [name, value] : process.environment) {
      text_ += fmt::format("environment.{} = {}\n", TomlString(name), TomlString(value));
    }
  }

  void AddServer(const Server& server) {
    AddProcess("server", server);
    Add("preset", server.preset);
    Add("reports", server.reports);
    Add("host", server.host);
    Add("size", server.size);
    Add("arguments", server.arguments);
    text_ += fmt::format("native = {}\n", server.native);
  }

  void AddClient(const Client& client) {
    AddProcess("client", client);
    Add("server", client.server);
    Add("behavior", client.behavior);
    Add("ready", client.ready);
    if (client.work_seconds != 0) AddSeconds("work", client.work_seconds);
  }

  void AddInput(const Input& input) {
    text_ += fmt::format("[input]\ncount = {}\n", input.count);
    AddSeconds("interval", input.interval_seconds);
    Add("kind", kInputKindNames[static_cast<int>(input.kind)]);
    Add("key", input.key);
    Add("client", input.client);
    Add("method", input.method);
    Add("command", input.command);
  }

  std::string text_;
};

void AddCallbacks(const Scenario& scenario, ScenarioPlan& plan) {
  for (size_t i = 0; i < scenario.clients.size(); ++i) {
    const Client& client = scenario.clients[i];
    if (!client.on_input) continue;
    if (!plan.clients[i].has_behavior) {
      throw Error("{}: a client with a command of its own cannot have on_input", client.name);
    }
    plan.clients[i].on_input = [&client](const perfstream::InputEvent& event) {
      return client.on_input(
          {event.index, static_cast<InputKind>(event.kind), event.code, event.pressed != 0});
    };
  }
}

Event::Value Copy(const FieldValue& value) {
  return std::visit(
      [](auto held) -> Event::Value {
        if constexpr (std::is_same_v<decltype(held), std::string_view>) {
          return std::string(held);
        } else {
          return held;
        }
      },
      value);
}

void Replay(const std::string& trace, const TraceNotes& notes,
            const std::function<void(const Event&)>& on_event) {
  std::map<int64_t, std::string> processes;
  for (const auto& [name, pids] : notes.processes) {
    for (const int64_t pid : pids) processes[pid] = name;
  }
  std::vector<std::string> names;
  std::vector<FieldValue> values;
  ReadTrace(trace, {[&](std::string_view name) { names.emplace_back(name); },
                    [&](const TraceEvent& read) {
                      Event event{names[read.kind], processes[read.Pid()], read.time.value_or(0),
                                  read.time >= notes.from && read.time <= notes.to};
                      for (const std::string& field : read.FieldNames()) {
                        read.Get(field, values);
                        std::vector<Event::Value>& copies = event.fields[field] = {};
                        for (const FieldValue& value : values) copies.push_back(Copy(value));
                      }
                      on_event(event);
                    }});
}

// Our handlers are the program's only while a scenario runs.
class BorrowedSignals {
 public:
  BorrowedSignals() {
    const Actions theirs = Current();
    CatchInterrupts();  // installs them only the first time
    static const Actions ours = Current();
    Install(ours);
    theirs_ = theirs;
  }
  BorrowedSignals(const BorrowedSignals&) = delete;
  BorrowedSignals& operator=(const BorrowedSignals&) = delete;
  ~BorrowedSignals() { Install(theirs_); }

 private:
  static constexpr std::array<int, 3> kSignals = {SIGINT, SIGTERM, SIGHUP};
  using Actions = std::array<struct sigaction, kSignals.size()>;

  static Actions Current() {
    Actions actions{};
    for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], nullptr, &actions[i]);
    return actions;
  }
  static void Install(const Actions& actions) {
    for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &actions[i], nullptr);
  }

  Actions theirs_{};
};

}  // namespace

results::Result Scenario::Run() const {
  if (Trim(name).empty()) throw Error("a scenario needs a name");
  TraceRules wanted = rules.empty() ? TraceRules{} : TraceRules::Load(rules);
  wanted.name = name;
  ScenarioOptions options{InstallationPrefix(), keep};
  ScenarioPlan plan = ScenarioPlan::From(TomlTable::Parse(ScenarioText(*this).text(), name),
                                         std::move(wanted), AbsolutePath("."), options.prefix);
  AddCallbacks(*this, plan);
  if (on_event) {
    options.read_trace = [&](const std::string& trace, const TraceNotes& notes) {
      Replay(trace, notes, on_event);
    };
  }
  const BorrowedSignals signals;
  Doubts doubts;
  Result result = RunScenario(plan, options, doubts).back();
  for (const Doubt& doubt : doubts.all())
    AttachText(result, fmt::format("doubt-{}", result.envelope.attachments.size() + 1), doubt.text);
  return ToPublic(result);
}

}  // namespace perfstream::scenario
