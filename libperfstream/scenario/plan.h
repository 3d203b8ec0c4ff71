// What a scenario file says. See perfstream-scenario(5).
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scenario/input_event.h"
#include "trace/rules.h"

namespace perfstream {

constexpr size_t kMaxScenarioProcesses = 256;
constexpr int64_t kMaxInputEvents = 10'000'000;

struct ProcessPlan {
  std::string name;
  std::vector<std::string> command;  // may hold placeholders such as {socket}
  std::map<std::string, std::string> environment;
};

struct ServerPlan : ProcessPlan {
  std::string host;  // the server that it is nested in
  bool x11 = false;
  bool settle = false;
  int width = 640;
  int height = 480;
};

struct ClientPlan : ProcessPlan {
  std::string server;
  bool has_behavior = false;  // it is perfstream-client, and says what it receives
  bool rests = false;         // it draws only when something happens
  std::string ready;
  bool finishes = false;
  std::vector<std::string> adapter;
  std::function<bool(const InputEvent&)> on_input;  // true asks for a frame
};

struct InputPlan {
  std::string method;
  InputKind kind = InputKind::kKey;
  std::string key;
  int64_t count = 100;
  double interval = 0.05;
  std::vector<std::string> command;
  std::string client;
};

struct ScenarioPlan {
  TraceRules rules;
  std::string directory;            // where its commands run
  std::vector<ServerPlan> servers;  // each after its host
  std::vector<ClientPlan> clients;
  std::optional<InputPlan> input;
  double duration = 0;
  double timeout = 60;
  std::vector<std::string> events = {"*"};
  int64_t buffer_kib = 4096;

  // Presets are found under `prefix`, the root of perfstream's installation.
  static ScenarioPlan Load(const std::string& path, const std::string& prefix);
  static ScenarioPlan From(const TomlTable& file, TraceRules rules, const std::string& directory,
                           const std::string& prefix);

  const ServerPlan& Server(const std::string& name) const;
  const ClientPlan& Client(const std::string& name) const;
  // The server that gets input first.
  const ServerPlan& OutermostServer(const ClientPlan& client) const;

  // Of all that decides what is measured, presets included; not of comments, layout or time limits.
  std::string Hash() const;
};

}  // namespace perfstream
