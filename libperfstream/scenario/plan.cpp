#include "scenario/plan.h"

#include <algorithm>
#include <cmath>

#include "base/files.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "scenario/behavior.h"

namespace perfstream {
namespace {

constexpr size_t kMaxNameBytes = 40;  // a socket's path is short
constexpr int kMaxScreenPixels = 8192;

void Append(std::vector<std::string>& words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
}

// A string is refused, since no shell would split it.
std::vector<std::string> ReadWords(const TomlTable& table, const std::string& key) {
  if (table.Has(key) && !table.IsList(key)) {
    throw table.ErrorAt(key, Quote(key) + R"( is a list of words, such as ["program", "--flag"])");
  }
  return table.Texts(key);
}

void AddSettings(const TomlTable& table, ProcessPlan& process) {
  Append(process.command, ReadWords(table, "arguments"));
  if (const auto environment = table.Table("environment")) {
    for (const std::string& name : environment->Keys()) {
      process.environment[name] = environment->Text(name).value_or("");
    }
  }
}

double ReadTime(const TomlTable& table, const std::string& key, double otherwise) {
  const double seconds = ReadSeconds(table, key).value_or(otherwise);
  if (seconds < 0) throw table.ErrorAt(key, Quote(key) + " cannot be negative");
  return seconds;
}

// The name that `key` gives, by default the last of `names`.
std::string ReadReference(const TomlTable& table, const std::string& key,
                          const std::vector<std::string>& names) {
  if (names.empty()) throw table.ErrorAt(key, fmt::format("there is no [{}.NAME] table", key));
  std::string name = table.String(key).value_or(names.back());
  if (std::count(names.begin(), names.end(), name) == 0) {
    throw table.ErrorAt(key, fmt::format("'{}' is {}, not one of {}{}", key, Quote(name),
                                         Join(names, ", "), Suggestion(name, names)));
  }
  return name;
}

template <typename Process>
std::vector<std::string> NamesOf(const std::vector<Process>& processes) {
  std::vector<std::string> names;
  names.reserve(processes.size());
  for (const Process& process : processes) names.push_back(process.name);
  return names;
}

std::vector<std::string> ReadNames(const TomlTable& table) {
  std::vector<std::string> names = table.Keys();
  for (const std::string& name : names) {
    if (name.empty() || name.size() > kMaxNameBytes || name[0] < 'a' ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string::npos) {
      throw table.ErrorAt(name, fmt::format("{} is no name: use up to {} small letters, digits, _ "
                                            "and -, starting with a letter",
                                            Quote(name), kMaxNameBytes));
    }
  }
  if (names.size() > kMaxScenarioProcesses) {
    throw table.ErrorAt(names.back(), fmt::format("more than {} of these", kMaxScenarioProcesses));
  }
  return names;
}

class PlanReader {
 public:
  PlanReader(ScenarioPlan& plan, const std::string& prefix) : plan_(plan), prefix_(prefix) {}

  void ReadServers(const TomlTable& servers) {
    std::vector<std::string> waiting = ReadNames(servers);
    for (const std::string& name : waiting) {
      if (servers.Table(name)->Has("host")) ReadReference(*servers.Table(name), "host", waiting);
    }
    while (!waiting.empty()) {
      const auto next = std::find_if(waiting.begin(), waiting.end(), [&](const std::string& name) {
        const std::string host = servers.Table(name)->String("host").value_or("");
        return std::count(waiting.begin(), waiting.end(), host) == 0;
      });
      if (next == waiting.end()) {
        throw servers.Table(waiting[0])
            ->ErrorAt("host", "these servers' hosts go round in a circle: " + Join(waiting, ", "));
      }
      plan_.servers.push_back(ReadServer(*next, *servers.Table(*next)));
      waiting.erase(next);
    }
  }

  void ReadClients(const TomlTable& clients) {
    const std::vector<std::string> servers = NamesOf(plan_.servers);
    for (const std::string& name : ReadNames(clients)) {
      if (std::count(servers.begin(), servers.end(), name) > 0) {
        throw clients.ErrorAt(name, "a server is named " + Quote(name) + " too");
      }
      plan_.clients.push_back(ReadClient(name, *clients.Table(name)));
    }
  }

  void ReadInput(const TomlTable& table) {
    table.AllowOnly({"method", "kind", "key", "count", "interval", "command", "client"});
    InputPlan& input = plan_.input.emplace();
    input.client = ReadReference(table, "client", NamesOf(plan_.clients));
    input.kind =
        table.Choice<InputKind>("kind", {std::begin(kInputKindNames), std::end(kInputKindNames)})
            .value_or(input.kind);
    input.key = Lower(table.Text("key").value_or("a"));
    input.interval = ReadTime(table, "interval", input.interval);
    input.count = table.Integer("count").value_or(input.count);
    if (input.count < 1 || input.count > kMaxInputEvents) {
      throw table.ErrorAt("count", fmt::format("'count' is from 1 to {}", kMaxInputEvents));
    }
    if (input.count % 2 != 0 && input.kind != InputKind::kMotion) {
      throw table.ErrorAt("count", "'count' must be even: a press and its release are two events");
    }

    input.command = ReadWords(table, "command");
    const ServerPlan& server = plan_.OutermostServer(plan_.Client(input.client));
    const std::vector<std::string> methods = {"xtest", "uinput", "command"};
    const size_t usual = !input.command.empty() ? 2 : server.x11 ? 0 : 1;
    input.method = methods[table.Choice("method", methods).value_or(usual)];
    if ((input.method == "command") == input.command.empty()) {
      throw table.ErrorAt("method", "the method 'command', and no other, takes a 'command'");
    }
    if (input.method == "xtest" && !server.x11) {
      throw table.ErrorAt("method",
                          "XTEST cannot reach " + Quote(server.name) + ", which is not on X");
    }
  }

  void ReadTrace(const TomlTable& table) {
    table.AllowOnly({"events", "buffer_kib"});
    if (table.Has("events")) plan_.events = table.Texts("events");
    const int64_t size = plan_.buffer_kib = table.Integer("buffer_kib").value_or(plan_.buffer_kib);
    if (size < 16 || size > (1 << 20) || (size & (size - 1)) != 0) {
      throw table.ErrorAt("buffer_kib", "'buffer_kib' is a power of two from 16 to 1048576");
    }
  }

 private:
  TomlTable LoadPreset(const TomlTable& server, const std::string& name) const {
    const std::string shipped = prefix_ + "/share/perfstream/compositors";
    const std::string path = !name.ends_with(".toml") ? shipped + "/" + name + ".toml"
                             : name[0] == '/'         ? name
                                                      : plan_.directory + "/" + name;
    if (!FileExists(path)) {
      throw server.ErrorAt(
          "preset",
          fmt::format("no preset {}: name one in {}, or your own FILE.toml", Quote(name), shipped));
    }
    TomlTable preset = TomlTable::Load(path);
    preset.AllowOnly({"command", "arguments", "environment", "report_arguments", "settle", "x11",
                      "nested", "native"});
    return preset;
  }

  void ApplyPreset(const TomlTable& table, const std::string& backend, ServerPlan& server) const {
    const TomlTable preset = LoadPreset(table, table.RequiredString("preset"));
    const auto variant = preset.Table(backend);
    if (!variant) throw table.ErrorAt("preset", fmt::format("this preset has no [{}]", backend));
    variant->AllowOnly({"arguments", "environment"});
    if (server.command.empty()) server.command = ReadWords(preset, "command");
    if (server.command.empty()) throw preset.ErrorAt("command", "'command' is missing");
    AddSettings(preset, server);
    AddSettings(*variant, server);
    server.settle = preset.Boolean("settle").value_or(false);

    const std::vector<std::string> words = ReadWords(preset, "report_arguments");
    for (const std::string& report : table.Texts("reports")) {
      if (words.empty()) throw table.ErrorAt("reports", "this preset has no reports");
      for (const std::string& word : words) {
        server.command.push_back(ReplaceAll(word, "{report}", report));
      }
    }
  }

  static void ReadSize(const TomlTable& table, ServerPlan& server) {
    if (!table.Has("size")) return;
    const std::string size = Lower(table.RequiredString("size"));
    const std::vector<std::string_view> sides = Split(size, 'x');
    const auto side = [&](size_t i) {
      const int64_t pixels = sides.size() == 2 ? ParseInteger(sides[i]).value_or(0) : 0;
      if (pixels >= 1 && pixels <= kMaxScreenPixels) return static_cast<int>(pixels);
      throw table.ErrorAt("size",
                          fmt::format("'size' is like \"640x480\", up to {}", kMaxScreenPixels));
    };
    server.width = side(0);
    server.height = side(1);
  }

  ServerPlan ReadServer(const std::string& name, const TomlTable& table) const {
    table.AllowOnly({"preset", "host", "native", "size", "reports", "settle", "command",
                     "arguments", "environment"});
    ServerPlan server{{name, ReadWords(table, "command")}, table.String("host").value_or("")};
    const bool native = table.Boolean("native").value_or(false);
    if (native && !server.host.empty())
      throw table.ErrorAt("native", "a native server has no host");
    server.x11 = !native && server.host.empty();
    if (table.Has("preset")) {
      ApplyPreset(table, server.x11 ? "x11" : native ? "native" : "nested", server);
    } else if (server.command.empty() || table.Has("reports")) {
      throw table.ErrorAt("reports", "a server needs a 'preset', or a 'command' and no 'reports'");
    }
    AddSettings(table, server);
    ReadSize(table, server);
    server.settle = table.Boolean("settle").value_or(server.settle);
    return server;
  }

  ClientPlan ReadClient(const std::string& name, const TomlTable& table) const {
    table.AllowOnly({"server", "behavior", "work", "ready", "finishes", "adapter", "command",
                     "arguments", "environment"});
    ClientPlan client{{name, ReadWords(table, "command")},
                      ReadReference(table, "server", NamesOf(plan_.servers))};
    client.has_behavior = client.command.empty() || table.Has("behavior") || table.Has("work");
    if (client.command.empty()) client.command = {"{bin}/perfstream-client"};
    if (client.has_behavior) {
      const std::vector<std::string> behaviors = BehaviorNames();
      const size_t behavior = table.Choice("behavior", behaviors).value_or(0);
      client.rests = static_cast<Behavior>(behavior) != Behavior::kContinuous;
      Append(client.command, {"--behavior", behaviors[behavior], "--work",
                              fmt::format("{:.6f}", ReadTime(table, "work", 0) * 1000)});
    }
    AddSettings(table, client);
    client.ready =
        table.String("ready").value_or(std::string(client.has_behavior ? kReadyLine : ""));
    client.adapter = table.Texts("adapter");
    client.finishes = !client.adapter.empty() || table.Boolean("finishes").value_or(false);
    return client;
  }

  ScenarioPlan& plan_;
  const std::string& prefix_;
};

// A misspelt name would otherwise show only after the whole run.
void CheckProcessNames(const TomlTable& file, const ScenarioPlan& plan) {
  std::vector<std::string> names = NamesOf(plan.servers);
  Append(names, NamesOf(plan.clients));
  for (const MetricRule& rule : plan.rules.metrics) {
    std::vector<EventPattern> patterns = {rule.window.from.value_or(EventPattern{}),
                                          rule.window.to.value_or(EventPattern{})};
    for (const ChainStep& step : rule.steps) patterns.push_back(step.pattern);
    for (const EventPattern& pattern : patterns) {
      const std::string& name = pattern.process;
      if (name.empty() || std::count(names.begin(), names.end(), name) > 0) continue;
      throw file.Table("metric").value_or(file).ErrorAt(
          rule.metric.name, fmt::format("{}: no server or client is named {}{}", rule.metric.name,
                                        Quote(name), Suggestion(name, names)));
    }
  }
}

template <typename Process>
const Process& Named(const std::vector<Process>& processes, const std::string& name) {
  return *std::find_if(processes.begin(), processes.end(),
                       [&](const Process& process) { return process.name == name; });
}

std::string Canonical(const ProcessPlan& process) {
  std::string text = "\n" + process.name;
  for (const std::string& word : process.command) text += " " + TomlString(word);
  for (const auto& [name, value] : process.environment)
    text += " " + name + "=" + TomlString(value);
  return text;
}

}  // namespace

ScenarioPlan ScenarioPlan::Load(const std::string& path, const std::string& prefix) {
  const TomlTable file = TomlTable::Load(path);
  const std::string directory = AbsolutePath(DirectoryOf(path));
  ScenarioPlan plan = From(file, TraceRules::From(file, path), directory, prefix);
  if (plan.rules.metrics.empty() &&
      std::all_of(plan.clients.begin(), plan.clients.end(),
                  [](const ClientPlan& client) { return client.adapter.empty(); })) {
    throw file.ErrorAt("metric",
                       "nothing is measured: add a [metric.NAME], or a client's 'adapter'");
  }
  return plan;
}

ScenarioPlan ScenarioPlan::From(const TomlTable& file, TraceRules rules,
                                const std::string& directory, const std::string& prefix) {
  ScenarioPlan plan{.rules = std::move(rules), .directory = directory};
  PlanReader reader(plan, prefix);
  if (const auto table = file.Table("server")) reader.ReadServers(*table);
  if (plan.servers.empty()) throw file.ErrorAt("server", "there is no [server.NAME] table");
  if (const auto table = file.Table("client")) reader.ReadClients(*table);
  if (const auto table = file.Table("input")) reader.ReadInput(*table);
  if (const auto table = file.Table("trace")) reader.ReadTrace(*table);
  plan.duration = ReadTime(file, "duration", 0);
  plan.timeout = ReadTime(file, "timeout", plan.timeout);
  if (!plan.input && plan.duration == 0 &&
      std::none_of(plan.clients.begin(), plan.clients.end(),
                   [](const ClientPlan& client) { return client.finishes; })) {
    throw file.ErrorAt("duration",
                       "a scenario needs [input], a 'duration' or a client that finishes");
  }
  CheckProcessNames(file, plan);
  return plan;
}

const ServerPlan& ScenarioPlan::Server(const std::string& name) const {
  return Named(servers, name);
}

const ClientPlan& ScenarioPlan::Client(const std::string& name) const {
  return Named(clients, name);
}

const ServerPlan& ScenarioPlan::OutermostServer(const ClientPlan& client) const {
  const ServerPlan* server = &Server(client.server);
  while (!server->host.empty()) server = &Server(server->host);
  return *server;
}

std::string ScenarioPlan::Hash() const {
  std::string text = fmt::format("{}\n{:.9f} {}", rules.Canonical(), duration, Join(events, ","));
  for (const ServerPlan& server : servers) {
    text += fmt::format("{} {} {} {} {}x{}", Canonical(server), server.host, server.x11,
                        server.settle, server.width, server.height);
  }
  for (const ClientPlan& client : clients) {
    text += fmt::format("{} {} {} {} {}", Canonical(client), client.server, client.ready,
                        client.finishes, client.on_input != nullptr);
  }
  if (input) {
    text += fmt::format("{} {} {} {} {:.9f} {}", Canonical({input->method, input->command}),
                        static_cast<int>(input->kind), input->key, input->count, input->interval,
                        input->client);
  }
  return Hex(StableHash(text)).substr(0, 12);
}

}  // namespace perfstream
