// Reports a benchmark's figures to perfstream. See perfstream-report(3).
//
//   perfstream::report("blur", seconds);
//   perfstream::report("blur", perfstream::measure([&] { blur(image); }));
//   perfstream::report("blur", "throughput", 812.5, "MB/s");
//
// It does nothing unless PERFSTREAM_REPORT is file:PATH, stdout, ctest or http://HOST:PORT.
// This is C++11 and needs no library, so copy it into your project if you like.
//
// SPDX-License-Identifier: Apache-2.0

#ifndef PERFSTREAM_REPORT_H_
#define PERFSTREAM_REPORT_H_

// Define this first to have another environment variable switch reporting on.
#ifndef PERFSTREAM_REPORT_VARIABLE
#define PERFSTREAM_REPORT_VARIABLE "PERFSTREAM_REPORT"
#endif

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#ifdef _WIN32
// <windows.h> is not included, since its macros, such as ERROR, would break the code that follows.
// These are declared just as it declares them, and whatever else is needed is found through them.
struct HINSTANCE__;
extern "C" {
__declspec(dllimport) HINSTANCE__* __stdcall LoadLibraryA(const char*);
__declspec(dllimport) std::intptr_t(__stdcall* __stdcall GetProcAddress(HINSTANCE__*,
                                                                        const char*))();
__declspec(dllimport) unsigned long __stdcall GetLastError();
__declspec(dllimport) void __stdcall SetLastError(unsigned long);
}
#else
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>
#endif

namespace perfstream {

// A time, or several samples of it.
inline void report(const std::string& test, double seconds);
inline void report(const std::string& test, const std::vector<double>& seconds);

// Any other metric. `better` is "lower", "higher" or "neither"; by default it is "higher" for a
// rate such as "MB/s" or "fps", and otherwise "lower".
inline void report(const std::string& test, const std::string& metric, double value,
                   const std::string& unit, const std::string& better = "");
inline void report(const std::string& test, const std::string& metric,
                   const std::vector<double>& values, const std::string& unit,
                   const std::string& better = "");

// Samples of the seconds that one call takes. After a call to warm up, each sample is the mean of
// enough calls to fill 10 ms.
template <typename Callable>
std::vector<double> measure(Callable&& callable, int samples = 10);

// Nothing below is for use from outside.
namespace report_detail {

using Labels = std::map<std::string, std::string>;

constexpr double kTimeoutSeconds = 5;
constexpr double kSecondsBeforeRetry = 60;

inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline int milliseconds_until(double deadline) {
  const double left = deadline - now();
  return left > 0 ? static_cast<int>(left * 1000) + 1 : 0;
}

inline bool consume(std::string& text, const std::string& prefix) {
  if (text.compare(0, prefix.size(), prefix) != 0) return false;
  text.erase(0, prefix.size());
  return true;
}

inline void print(std::FILE* stream, const std::string& text) {
  std::fflush(stream);
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

inline void warn(const std::string& message) { print(stderr, "perfstream: " + message + "\n"); }

struct Address {
  std::string authority;  // HOST:PORT
  std::string host;
  std::string port;
  std::string path;
};

// The operating system. A function that can fail returns what went wrong, or nothing.

#ifdef _WIN32

using Dword = unsigned long;
using Handle = std::intptr_t;  // also of a socket
constexpr Handle kNoHandle = -1;
constexpr unsigned kUtf8 = 65001;

template <typename Result, typename... Arguments>
Result call(HINSTANCE__* library, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<void (*)()>(GetProcAddress(library, name));
  return reinterpret_cast<Result(__stdcall*)(Arguments...)>(function)(arguments...);
}

template <typename Result, typename... Arguments>
Result kernel(const char* name, Arguments... arguments) {
  static HINSTANCE__* const library = LoadLibraryA("kernel32.dll");
  return call<Result>(library, name, arguments...);
}

// Winsock is loaded when it is needed, so that nobody has to link it.
template <typename Result, typename... Arguments>
Result winsock(const char* name, Arguments... arguments) {
  static HINSTANCE__* const library = LoadLibraryA("ws2_32.dll");
  return call<Result>(library, name, arguments...);
}

// Only the wide functions of Windows take text outside the machine's code page.
inline std::wstring widen(const std::string& text) {
  std::wstring wide(text.size() + 1, L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(static_cast<std::size_t>(
      kernel<int>("MultiByteToWideChar", kUtf8, Dword(0), text.data(), size, &wide[0], size)));
  return wide;
}

inline std::string narrow(const wchar_t* wide, Dword size) {
  std::string text(3 * size + 1, '\0');
  text.resize(static_cast<std::size_t>(
      kernel<int>("WideCharToMultiByte", kUtf8, Dword(0), wide, static_cast<int>(size), &text[0],
                  static_cast<int>(text.size()), nullptr, nullptr)));
  return text;
}

inline std::string env(const char* name) {
  std::vector<wchar_t> value(32768);  // the longest there can be
  const auto size = kernel<Dword>("GetEnvironmentVariableW", widen(name).c_str(), value.data(),
                                  static_cast<Dword>(value.size()));
  return size < value.size() ? narrow(value.data(), size) : "";
}

inline std::uint64_t process_id() { return kernel<Dword>("GetCurrentProcessId"); }
inline void to_utc(std::time_t time, std::tm& parts) { gmtime_s(&parts, &time); }

inline std::string host_name() {
  constexpr int kDnsName = 1;
  wchar_t name[256] = L"";
  Dword size = 256;
  return kernel<int>("GetComputerNameExW", kDnsName, &name[0], &size) != 0 ? narrow(name, size)
                                                                           : "";
}

inline std::string hardware() {
  return env("PROCESSOR_ARCHITECTURE") + " " + env("NUMBER_OF_PROCESSORS") + "-core " +
         env("PROCESSOR_IDENTIFIER");
}

// To append, making it if need be, or else to read. Others may do either meanwhile.
inline Handle open_file(const std::string& path, bool to_append) {
  const Dword access = to_append ? 4 : 0x80000000;
  const Dword creation = to_append ? 4 : 3;
  const Dword sharing = 3;
  return kernel<Handle>("CreateFileW", widen(path).c_str(), access, sharing, nullptr, creation,
                        Dword(0), nullptr);
}

inline std::string read_file(const std::string& path) {
  std::string text;
  const Handle file = open_file(path, false);
  if (file == kNoHandle) return text;
  char block[4096];
  for (Dword count = 0;
       kernel<int>("ReadFile", file, &block[0], Dword(sizeof block), &count, nullptr) != 0 &&
       count > 0;) {
    text.append(block, count);
  }
  kernel<int>("CloseHandle", file);
  return text;
}

inline std::string append_to_file(const std::string& path, const std::string& text) {
  const Handle file = open_file(path, true);
  Dword count = 0;
  const bool written =
      file != kNoHandle && kernel<int>("WriteFile", file, text.data(),
                                       static_cast<Dword>(text.size()), &count, nullptr) != 0;
  const Dword error = GetLastError();
  if (file != kNoHandle) kernel<int>("CloseHandle", file);
  return written ? "" : "Windows error " + std::to_string(error);
}

struct Unobtrusive {
  const Dword error = GetLastError();
  ~Unobtrusive() { SetLastError(error); }
};

class Connection {
 public:
  explicit Connection(double deadline) : deadline_(deadline) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() {
    if (socket_ != kNoHandle) winsock<int>("closesocket", socket_);
    if (started_) winsock<int>("WSACleanup");
  }

  std::string open(const Address& address) {
    constexpr int kVersion = 0x202, kInternet = 2, kStream = 1;
    constexpr Dword kSetNonBlocking = 0x8004667e;
    void* description[128];
    started_ = winsock<int>("WSAStartup", kVersion, &description[0]) == 0;
    const Host* const host = winsock<Host*>("gethostbyname", address.host.c_str());
    if (host == nullptr) return "the host is unknown";
    Peer peer = {kInternet, winsock<std::uint16_t>("htons", std::stoi(address.port)), {}};
    std::memcpy(peer.address, host->addresses[0], 4);
    socket_ = winsock<Handle>("socket", kInternet, kStream, 0);
    Dword on = 1;
    if (winsock<int>("ioctlsocket", socket_, kSetNonBlocking, &on) != 0)
      return "there is no socket";
    winsock<int>("connect", socket_, &peer, static_cast<int>(sizeof peer));
    return wait(true) ? "" : "the connection was refused or timed out";
  }

  std::string send(const std::string& text) {
    for (std::size_t sent = 0; sent < text.size();) {
      if (!wait(true)) return "timed out";
      const int count = winsock<int>("send", socket_, text.data() + sent,
                                     static_cast<int>(text.size() - sent), 0);
      if (count <= 0) return "the connection broke";
      sent += static_cast<std::size_t>(count);
    }
    return "";
  }

  bool receive(std::string& text) {
    char block[512];
    const int count =
        wait(false) ? winsock<int>("recv", socket_, &block[0], static_cast<int>(sizeof block), 0)
                    : 0;
    if (count > 0) text.append(block, static_cast<std::size_t>(count));
    return count > 0;
  }

 private:
  // Laid out as Winsock's hostent, sockaddr_in and fd_set.
  struct Host {
    char* name;
    char** aliases;
    short family;
    short size;
    char** addresses;
  };
  struct Peer {
    short family;
    std::uint16_t port;
    char address[12];
  };
  struct Sockets {
    unsigned count;
    Handle first;
  };

  bool wait(bool to_write) const {
    const int left = milliseconds_until(deadline_);
    const long timeout[] = {left / 1000, left % 1000 * 1000};
    Sockets ready = {1, socket_};
    Sockets failed = ready;
    return left > 0 &&
           winsock<int>("select", 0, to_write ? nullptr : &ready, to_write ? &ready : nullptr,
                        &failed, &timeout) > 0 &&
           failed.count == 0;
  }

  double deadline_;
  bool started_ = false;
  Handle socket_ = kNoHandle;
};

#else

inline std::string env(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

inline std::uint64_t process_id() { return static_cast<std::uint64_t>(getpid()); }
inline void to_utc(std::time_t time, std::tm& parts) { gmtime_r(&time, &parts); }

inline std::string host_name() {
  char name[256] = "";
  return gethostname(name, sizeof name - 1) == 0 ? name : "";
}

inline bool wait_for(int descriptor, short event, double deadline) {
  pollfd wanted = {descriptor, event, 0};
  for (int left = milliseconds_until(deadline); left > 0; left = milliseconds_until(deadline)) {
    if (poll(&wanted, 1, left) > 0) return true;
  }
  return false;
}

inline bool should_retry() { return errno == EINTR || errno == EAGAIN; }

inline bool read_some(int descriptor, std::string& text, double deadline) {
  char block[4096];
  while (wait_for(descriptor, POLLIN, deadline)) {
    const ssize_t count = read(descriptor, block, sizeof block);
    if (count > 0) text.append(block, static_cast<std::size_t>(count));
    if (count >= 0 || !should_retry()) return count > 0;
  }
  return false;
}

inline std::string write_all(int descriptor, const std::string& text, double deadline) {
  for (std::size_t written = 0; written < text.size();) {
    const ssize_t count = write(descriptor, text.data() + written, text.size() - written);
    if (count > 0) {
      written += static_cast<std::size_t>(count);
    } else if (count < 0 && !should_retry()) {
      return std::strerror(errno);
    } else if (!wait_for(descriptor, POLLOUT, deadline)) {
      return "timed out";
    }
  }
  return "";
}

inline std::string read_file(const std::string& path) {
  std::string text;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return text;
  const double deadline = now() + kTimeoutSeconds;
  while (read_some(file, text, deadline)) {
  }
  close(file);
  return text;
}

inline std::string cpu_model() {
  const std::string facts = "\n" + read_file("/proc/cpuinfo");
  for (const char* key : {"\nmodel name\t", "\nHardware\t", "\ncpu\t", "\nCPU part\t"}) {
    const std::size_t colon = facts.find(':', facts.find(key));
    if (colon != std::string::npos)
      return facts.substr(colon + 1, facts.find('\n', colon) - colon - 1);
  }
  return "";
}

inline std::string hardware() {
  utsname system = {};
  uname(&system);
  return system.machine + (" " + std::to_string(sysconf(_SC_NPROCESSORS_ONLN))) + "-core " +
         cpu_model();
}

// One write with O_APPEND keeps a line whole among other writers' lines.
inline std::string append_to_file(const std::string& path, const std::string& text) {
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  if (file < 0) return std::strerror(errno);
  std::string problem = write_all(file, text, now() + kTimeoutSeconds);
  if (close(file) != 0 && problem.empty()) problem = std::strerror(errno);
  return problem;
}

// Keeps errno, and swallows the signals that a failed write would kill the program with.
class Unobtrusive {
 public:
  Unobtrusive() : error_(errno) {
    sigset_t blocked;
    sigemptyset(&blocked);
    for (const int number : {SIGPIPE, SIGXFSZ}) sigaddset(&blocked, number);
    sigprocmask(SIG_BLOCK, &blocked, &before_);
  }
  Unobtrusive(const Unobtrusive&) = delete;
  Unobtrusive& operator=(const Unobtrusive&) = delete;
  ~Unobtrusive() {
    for (int number : {SIGPIPE, SIGXFSZ}) {
      sigset_t signals;
      sigpending(&signals);
      if (!sigismember(&signals, number) || sigismember(&before_, number)) continue;
      sigemptyset(&signals);
      sigaddset(&signals, number);
      sigwait(&signals, &number);
    }
    sigprocmask(SIG_SETMASK, &before_, nullptr);
    errno = error_;
  }

 private:
  int error_;
  sigset_t before_;
};

class Connection {
 public:
  explicit Connection(double deadline) : deadline_(deadline) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() {
    if (socket_ >= 0) close(socket_);
  }

  std::string open(const Address& address) {
    addrinfo hints = {};
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* peers = nullptr;
    const int error = getaddrinfo(address.host.c_str(), address.port.c_str(), &hints, &peers);
    if (error != 0) return gai_strerror(error);
    std::string problem;
    for (const addrinfo* peer = peers; peer != nullptr; peer = peer->ai_next) {
      problem = connect_to(*peer);
      if (problem.empty()) break;
    }
    freeaddrinfo(peers);
    return problem;
  }

  std::string send(const std::string& text) const { return write_all(socket_, text, deadline_); }
  bool receive(std::string& text) const { return read_some(socket_, text, deadline_); }

 private:
  std::string connect_to(const addrinfo& peer) {
    if (socket_ >= 0) close(socket_);
    socket_ = socket(peer.ai_family, SOCK_STREAM, 0);
    if (socket_ < 0) return std::strerror(errno);
    fcntl(socket_, F_SETFD, FD_CLOEXEC);
    fcntl(socket_, F_SETFL, O_NONBLOCK);
#ifdef SO_NOSIGPIPE
    const int on = 1;
    setsockopt(socket_, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
#endif
    if (connect(socket_, peer.ai_addr, peer.ai_addrlen) == 0) return "";
    if (errno != EINPROGRESS && errno != EINTR) return std::strerror(errno);
    // An address that does not answer leaves time for the next.
    const double limit = peer.ai_next != nullptr ? (now() + deadline_) / 2 : deadline_;
    if (!wait_for(socket_, POLLOUT, limit)) return "timed out";
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(socket_, SOL_SOCKET, SO_ERROR, &error, &size);
    return error == 0 ? "" : std::strerror(error);
  }

  double deadline_;
  int socket_ = -1;
};

#endif

// JSON.

// Of the well-formed character of several bytes at `at`, or 0.
inline std::size_t utf8_length(const std::string& text, std::size_t at) {
  const unsigned lead = static_cast<unsigned char>(text[at]);
  const std::size_t length = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || length == 0 || at + length > text.size()) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const unsigned next = static_cast<unsigned char>(text[at + i]);
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  const std::uint32_t least = length == 4 ? 0x10000 : length == 3 ? 0x800 : 0xa0;
  return code < least || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : length;
}

// Safe within XML too. A byte that is not UTF-8 is taken for Latin-1.
inline std::string json_string(const std::string& text) {
  std::string json = "\"";
  for (std::size_t at = 0; at < text.size(); ++at) {
    const unsigned byte = static_cast<unsigned char>(text[at]);
    if (const std::size_t length = utf8_length(text, at)) {
      json.append(text, at, length);
      at += length - 1;
    } else if (byte < 0x20 || byte > 0x7e || std::strchr("\"\\<>&", text[at]) != nullptr) {
      char escape[8];
      std::snprintf(escape, sizeof escape, "\\u%04x", byte == 0 ? 0xfffdU : byte);
      json += escape;
    } else {
      json += text[at];
    }
  }
  return json + '"';
}

// By its bits, since -ffast-math does away with std::isfinite.
inline bool is_finite(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return (bits >> 52 & 0x7ff) != 0x7ff;
}

inline std::string json_number(double value) {
  if (!is_finite(value)) return "\"nan\"";
  char text[48];
  std::snprintf(text, sizeof text, "%.15g", value);
  const double read_back = std::strtod(text, nullptr);
  if (read_back < value || read_back > value) std::snprintf(text, sizeof text, "%.17g", value);
  // The locale's decimal mark may be any bytes.
  std::string number = text;
  const std::size_t mark = number.find_first_not_of("0123456789+-e");
  if (mark == std::string::npos) return number;
  return number.replace(mark, number.find_first_of("0123456789", mark) - mark, ".");
}

// The strings, numbers and words of a document, by paths such as "/head/sha" or "/items/0/id".
// An object or an array stands there as its opening bracket.
inline std::map<std::string, std::string> json_values(const std::string& json) {
  struct Level {
    std::string path;
    std::string key;  // or the index; empty before a member's key is read
    bool is_array;
  };
  std::map<std::string, std::string> values;
  std::vector<Level> levels;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    const std::string path = levels.empty() ? "" : levels.back().path + "/" + levels.back().key;
    if (c == '{' || c == '[') {
      values[path] = c;
      levels.push_back(Level{path, c == '[' ? "0" : "", c == '['});
    } else if (levels.empty() || std::strchr(": \t\r\n", c) != nullptr) {
      continue;
    } else if (c == '}' || c == ']') {
      levels.pop_back();
    } else if (c == ',') {
      Level& level = levels.back();
      level.key = level.is_array ? std::to_string(std::atol(level.key.c_str()) + 1) : "";
    } else if (c == '"') {
      std::string text;
      for (++at; at < json.size() && json[at] != '"'; ++at)
        text += json[json[at] == '\\' ? ++at : at];
      (levels.back().key.empty() ? levels.back().key : values[path]) = text;
    } else {
      values[path] += c;
    }
  }
  for (auto& value : values) value.second = value.second == "null" ? "" : value.second;
  return values;
}

// Labels, as perfstream-label(1) finds them without a checkout.

inline std::string first_of(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (!env(name).empty()) return env(name);
  }
  return "";
}

// A branch, or the like of "refs/pull/7/merge".
inline void add_reference(std::string reference, Labels& labels) {
  if (consume(reference, "refs/pull/") || consume(reference, "refs/merge-requests/")) {
    labels["pr"] = reference.substr(0, reference.find('/'));
    if (reference == labels["pr"] + "/head") labels["pr_head"] = labels["commit"];
  } else if (consume(reference, "refs/heads/") || !consume(reference, "refs/")) {
    labels["branch"] = reference;
  }
}

// "https://host/owner/name" from any address that git takes, without its password.
inline std::string web_address(std::string remote) {
  const std::string scheme = consume(remote, "http://") ? "http://" : "https://";
  const bool web = scheme == "http://" || consume(remote, "https://");
  const std::size_t start = remote.find("://");
  const bool scp = !web && start == std::string::npos;
  if (consume(remote, "file:") || (scp && remote.find(':') >= remote.find('/'))) return "";
  if (!web && !scp) remote.erase(0, start + 3);
  remote.erase(0, remote.rfind('@') + 1);
  remote.resize((std::min)(remote.find('?'), remote.size()));
  if (remote.size() > 4 && remote.rfind(".git") == remote.size() - 4)
    remote.resize(remote.size() - 4);
  if (web) return scheme + remote;
  const std::size_t path = remote.find(scp ? ':' : '/');
  if (path == std::string::npos) return "";
  return scheme + remote.substr(0, remote.find_first_of(":/")) + "/" + remote.substr(path + 1);
}

inline void add_github_request(Labels& event, const std::string& path, Labels& labels) {
  const char* const fields[][2] = {{"pr", "/number"},
                                   {"pr_head", "/head/sha"},
                                   {"pr_base", "/base/sha"},
                                   {"pr_target", "/base/ref"},
                                   {"branch", "/head/ref"}};
  for (const auto& field : fields) {
    if (!event[path + field[1]].empty()) labels[field[0]] = event[path + field[1]];
  }
}

inline void add_github_workflow_run(Labels& event, Labels& labels) {
  std::string cause = event["/workflow_run/event"];
  if ((cause.empty() || consume(cause, "pull_request")) &&
      event["/workflow_run/pull_requests/1/number"].empty()) {
    add_github_request(event, "/workflow_run/pull_requests/0", labels);
  }
  labels["commit"] = event["/workflow_run/head_sha"];
  labels["branch"] = event["/workflow_run/head_branch"];
  const std::string source = event["/workflow_run/head_repository/full_name"];
  if (!labels["pr"].empty()) {
    labels["pr_head"] = labels["commit"];
  } else if (!source.empty() && source != env("GITHUB_REPOSITORY")) {
    // A fork's request is not named, and its branch may well be called main.
    labels["branch"] = source.substr(0, source.find('/')) + ":" + labels["branch"];
  }
}

inline Labels github_labels() {
  Labels labels = {{"commit", env("GITHUB_SHA")},
                   {"pr_target", env("GITHUB_BASE_REF")},
                   {"host", env("RUNNER_NAME")}};
  add_reference(env("GITHUB_REF"), labels);
  if (!env("GITHUB_REPOSITORY").empty()) {
    const std::string server = env("GITHUB_SERVER_URL");
    labels["repository"] =
        (server.empty() ? "https://github.com" : server) + "/" + env("GITHUB_REPOSITORY");
    if (!env("GITHUB_RUN_ID").empty())
      labels["build_url"] = labels["repository"] + "/actions/runs/" + env("GITHUB_RUN_ID");
  }
  // Under some events GITHUB_SHA and GITHUB_REF are main's, although the job is about other code.
  Labels event = json_values(read_file(env("GITHUB_EVENT_PATH")));
  const std::string name = event.empty() ? env("GITHUB_EVENT_NAME") : "";
  const bool on_branch = !labels["branch"].empty();
  bool merged = false;
  if (event["/pull_request"] == "{") {
    merged = on_branch && event["/pull_request/merged"] == "true";
    if (!merged) {
      labels["branch"].clear();
      add_github_request(event, "/pull_request", labels);
      if (on_branch) labels["commit"] = labels["pr_head"];
    }
  } else if (event["/workflow_run"] == "{") {
    add_github_workflow_run(event, labels);
  } else if (event["/issue/pull_request"] == "{" || name == "issue_comment" ||
             name == "workflow_run" || name == "pull_request_target") {
    labels["pr"] = event["/issue/number"];
    labels["commit"] = labels["branch"] = "";
  }
  if (!merged && !env("GITHUB_HEAD_REF").empty()) labels["branch"] = env("GITHUB_HEAD_REF");
  if (labels["pr"].empty()) labels.erase("pr_target");
  return labels;
}

inline Labels gitlab_labels() {
  const std::string request = env("CI_MERGE_REQUEST_IID");
  Labels labels = {
      {"commit", env("CI_COMMIT_SHA")},
      {"branch", first_of({"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH"})},
      {"repository", web_address(env("CI_PROJECT_URL"))},
      {"build_url", env("CI_JOB_URL")},
      {"pr", request},
      {"pr_head",
       request.empty() ? "" : first_of({"CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", "CI_COMMIT_SHA"})},
      {"pr_base",
       first_of({"CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"})},
      {"pr_target", env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")}};
  if (labels["branch"].empty() && env("CI_COMMIT_TAG").empty())
    add_reference(env("CI_COMMIT_REF_NAME"), labels);
  return labels;
}

inline Labels jenkins_labels() {
  const std::string node = env("NODE_NAME");
  Labels labels = {{"commit", env("GIT_COMMIT")},
                   {"repository", web_address(env("GIT_URL"))},
                   {"build_url", env("BUILD_URL")},
                   {"pr", env("CHANGE_ID")},
                   {"pr_target", env("CHANGE_TARGET")},
                   {"host", node == "built-in" || node == "master" ? "" : node}};
  std::string& branch = labels["branch"] = first_of({"CHANGE_BRANCH", "BRANCH_NAME"});
  // The plugins for GitHub, GitLab and Gerrit, under which GIT_BRANCH may name the target.
  const std::string other =
      first_of({"ghprbPullId", "gitlabMergeRequestIid", "GERRIT_CHANGE_NUMBER"});
  const bool merged =
      env("gitlabMergeRequestState") == "merged" || env("GERRIT_EVENT_TYPE") == "change-merged";
  if (labels["pr"].empty() && !other.empty() && !merged) {
    labels["pr"] = other;
    labels["pr_head"] =
        first_of({"ghprbActualCommit", "gitlabMergeRequestLastCommit", "GERRIT_PATCHSET_REVISION"});
    labels["pr_target"] = first_of({"ghprbTargetBranch", "gitlabTargetBranch", "GERRIT_BRANCH"});
    branch = first_of({"ghprbSourceBranch", "gitlabSourceBranch"});
  } else if (branch.empty()) {
    branch = env("GIT_BRANCH");
    if (!consume(branch, "refs/heads/")) {
      consume(branch, "refs/remotes/");
      branch.erase(0, branch.find('/') + 1);
    }
  }
  return labels;
}

inline Labels buildbot_labels() {
  Labels labels = {{"commit", first_of({"BUILDBOT_GOT_REVISION", "BUILDBOT_REVISION"})},
                   {"repository", web_address(env("BUILDBOT_REPOSITORY"))},
                   {"build_url", env("BUILDBOT_BUILDURL")},
                   {"host", env("BUILDBOT_WORKERNAME")}};
  add_reference(env("BUILDBOT_BRANCH"), labels);
  if (!labels["pr"].empty()) labels["pr_target"] = env("BUILDBOT_BASENAME");
  return labels;
}

inline bool under_jenkins() {
  return !(env("JENKINS_URL") + env("JENKINS_HOME") + env("NODE_NAME") + env("CHANGE_ID") +
           env("GIT_COMMIT"))
              .empty();
}

// Who provides a machine that gets a new name for each job; nothing for any other.
inline std::string throw_away_service(const std::string& name) {
  const bool pod = !env("KUBERNETES_SERVICE_HOST").empty();
  if (env("GITHUB_ACTIONS") == "true") {
    if (pod || env("RUNNER_ENVIRONMENT") != "self-hosted") return "github";
  } else if (env("GITLAB_CI") == "true") {
    if (pod || env("CI_SHARED_ENVIRONMENT") != "true") return "gitlab";
  } else if (pod) {
    return under_jenkins() ? "jenkins" : "kubernetes";
  }
  const bool is_id =
      name.size() == 12 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_id ? "container" : "";
}

// "Intel(R) Xeon(R) @ 2GHz" gives "intel-xeon".
inline std::string slug(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  std::string words;
  for (bool apart = false; !text.empty() && text[0] != '@';) {
    if (consume(text, "(r)") || consume(text, "(tm)")) continue;
    const char c = text[0];
    const bool kept =
        (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || (c & 0x80) != 0;
    if (kept) words.append(apart && !words.empty() ? "-" : "") += c;
    apart = !kept;
    text.erase(0, 1);
  }
  return words;
}

// KEY=VALUE, set apart by commas or spaces. A word without = goes on with the value before it.
inline void add_own_labels(const std::string& text, Labels& labels) {
  const char* const separators = ", \t\r\n";
  std::string key;
  std::size_t value = 0;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string::npos;) {
    const std::size_t end = (std::min)(text.find_first_of(separators, start), text.size());
    const std::size_t equals = text.find('=', start);
    if (equals < end) {
      key = text.substr(start, equals - start);
      value = equals + 1;
    }
    if (key.empty()) {
      warn("PERFSTREAM_LABELS should look like llvm=20,target=arm");
    } else {
      labels[key] = text.substr(value, end - value);
    }
    start = text.find_first_not_of(separators, end);
  }
}

inline std::string find_labels() {
  Labels labels = env("GITHUB_ACTIONS") == "true" ? github_labels()
                  : env("GITLAB_CI") == "true"    ? gitlab_labels()
                  : under_jenkins()               ? jenkins_labels()
                                                  : buildbot_labels();
  if (labels["host"].empty()) labels["host"] = host_name();
  const std::string service = throw_away_service(labels["host"]);
  if (!service.empty()) {
    labels["runner"] = labels["host"];
    labels["host"] = slug(service + " " + hardware());
  }
  std::tm parts = {};
  to_utc(std::time(nullptr), parts);
  char time[32] = "";
  std::strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%SZ", &parts);
  labels["time"] = time;
  add_own_labels(env("PERFSTREAM_LABELS"), labels);

  std::string json;
  for (const auto& label : labels) {
    if (label.second.empty()) continue;
    json += (json.empty() ? "" : ",") + json_string(label.first) + ":" + json_string(label.second);
  }
  return "{" + json + "}";
}

// Results.

// What all the reports of a process share.
struct Process {
  const std::string labels = find_labels();
  const std::uint64_t stamp =
      static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch().count()) ^
      std::hash<std::string>()(host_name() + labels) ^ reinterpret_cast<std::uintptr_t>(this) << 16;
  std::atomic<unsigned> reports{0};
  std::atomic<double> next_attempt{0};

  // Never destroyed, so that a static object's destructor may report.
  static Process& get() {
    static Process* const process = new Process;
    return *process;
  }
};

inline std::string result_json(const std::string& test, const std::string& metric,
                               const std::vector<double>& values, const std::string& unit,
                               const std::string& better) {
  Process& process = Process::get();
  std::string samples;
  for (const double value : values) samples += (samples.empty() ? "" : ",") + json_number(value);
  // The process id tells a forked child's run from its parent's.
  std::string json = "{\"test\":" + json_string(test) + ",\"run\":\"" +
                     std::to_string(process.stamp) + "-" + std::to_string(process_id()) +
                     "\",\"ordinal\":" + std::to_string(process.reports++) +
                     ",\"labels\":" + process.labels;
  if (values.empty()) return json + ",\"status\":\"fail\",\"reason\":\"no values were reported\"}";
  json += ",\"status\":\"success\",\"metrics\":[{\"name\":" + json_string(metric) +
          ",\"unit\":" + json_string(unit);
  if (!better.empty()) json += ",\"better\":\"" + better + "\"";
  return json + ",\"samples\":[" + samples + "]}]}";
}

// The median for CDash, and then all of the result for ctest-to-subunit.
inline std::string ctest_measurements(std::string name, std::vector<double> values,
                                      const std::string& json) {
  std::string tags;
  if (!values.empty() && std::all_of(values.begin(), values.end(), is_finite)) {
    for (char& c : name) {
      if (static_cast<unsigned char>(c) < 0x20 || std::strchr("\"<>&", c) != nullptr) c = '_';
    }
    std::sort(values.begin(), values.end());
    const double median = values[(values.size() - 1) / 2] / 2 + values[values.size() / 2] / 2;
    tags = "<CTestMeasurement type=\"numeric/double\" name=\"" + name + "\">" +
           json_number(median) + "</CTestMeasurement>\n";
  }
  return tags + "<CTestMeasurement type=\"text/string\" name=\"perfstream\">" + json +
         "</CTestMeasurement>\n";
}

inline bool fits_in_header(const std::string& text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c > ' ' && c <= '~'; });
}

// What follows http://.
inline bool parse_address(const std::string& url, Address& address) {
  address.authority = url.substr(0, url.find('/'));
  address.path = url.substr(address.authority.size());
  while (!address.path.empty() && address.path.back() == '/') address.path.pop_back();
  const std::size_t colon = address.authority.find_last_of(":]");
  const bool has_port = colon != std::string::npos && address.authority[colon] == ':';
  address.host = address.authority.substr(0, has_port ? colon : std::string::npos);
  address.port = has_port ? address.authority.substr(colon + 1) : "80";
  if (consume(address.host, "[") && !address.host.empty()) address.host.pop_back();
  return fits_in_header(url) && url.find_first_of("@?#") == std::string::npos &&
         !address.host.empty() && !address.port.empty() && address.port.size() <= 5 &&
         address.port.find_first_not_of("0123456789") == std::string::npos &&
         std::stoi(address.port) <= 65535;
}

inline std::string exchange(const Address& address, const std::string& request,
                            std::string& reply) {
  const double deadline = now() + kTimeoutSeconds;
  Connection connection(deadline);
  std::string problem = connection.open(address);
  if (problem.empty()) problem = connection.send(request);
  if (!problem.empty()) return problem;
  while (reply.size() < 4096 && reply.find("\r\n\r\n") == std::string::npos &&
         connection.receive(reply)) {
  }
  if (reply.size() >= 12 && reply.compare(0, 7, "HTTP/1.") == 0) return "";
  return now() >= deadline ? "timed out" : "the answer is not HTTP";
}

inline std::string post(const std::string& url, const std::string& body) {
  Address address;
  if (!parse_address(url, address)) return "the address should look like http://HOST:PORT";
  std::string token = env("PERFSTREAM_TOKEN");
  token.erase(token.find_last_not_of(" \r\n") + 1);
  if (!fits_in_header(token)) return "PERFSTREAM_TOKEN holds a character that cannot be sent";
  // Or a server that hangs would cost the timeout for every report.
  std::atomic<double>& next_attempt = Process::get().next_attempt;
  if (now() < next_attempt) return address.authority + " failed a moment ago";

  std::string reply;
  const std::string problem = report_detail::exchange(
      address,
      "POST " + address.path + "/api/results HTTP/1.1\r\nHost: " + address.authority +
          (token.empty() ? "" : "\r\nAuthorization: Bearer " + token) +
          "\r\nContent-Type: application/json\r\nContent-Length: " + std::to_string(body.size()) +
          "\r\nConnection: close\r\n\r\n" + body,
      reply);
  if (!problem.empty()) {
    next_attempt = now() + kSecondsBeforeRetry;
    return address.authority + ": " + problem;
  }
  const long status = std::strtol(reply.c_str() + 9, nullptr, 10);
  if (status >= 200 && status < 300) return "";
  return address.authority + " answered " + std::to_string(status) +
         (status == 401 || status == 403 ? "; check PERFSTREAM_TOKEN" : "");
}

}  // namespace report_detail

inline void report(const std::string& test, const std::string& metric,
                   const std::vector<double>& values, const std::string& unit,
                   const std::string& better) {
  namespace detail = report_detail;
  std::string target = detail::env(PERFSTREAM_REPORT_VARIABLE);
  if (target.empty()) return;
  const detail::Unobtrusive unobtrusive{};
  const bool direction =
      better.empty() || better == "lower" || better == "higher" || better == "neither";
  if (test.empty() || metric.empty() || !direction) {
    detail::warn("cannot report " + detail::json_string(test) +
                 ": a test and a metric need names, and better is lower, higher or neither");
    return;
  }

  const std::string json = detail::result_json(test, metric, values, unit, better);
  std::string problem;
  if (target == "stdout") {
    detail::print(stdout, json + "\n");
  } else if (target == "ctest") {
    const std::string name = metric == "time" ? test : test + " " + metric;
    detail::print(stdout, detail::ctest_measurements(name, values, json));
  } else if (detail::consume(target, "file:")) {
    problem = detail::append_to_file(target, json + "\n");
    if (!problem.empty()) problem = target + ": " + problem;
  } else if (detail::consume(target, "http://")) {
    problem = detail::post(target, json + "\n");
  } else {
    problem = PERFSTREAM_REPORT_VARIABLE " should be file:PATH, stdout, ctest or http://HOST:PORT";
  }
  // The result goes with the warning, so that it can be recovered from the log.
  if (!problem.empty()) detail::warn("cannot report: " + problem + "\n" + json);
}

inline void report(const std::string& test, const std::string& metric, double value,
                   const std::string& unit, const std::string& better) {
  report(test, metric, std::vector<double>(1, value), unit, better);
}

inline void report(const std::string& test, const std::vector<double>& seconds) {
  report(test, "time", seconds, "s", "lower");
}

inline void report(const std::string& test, double seconds) {
  report(test, "time", seconds, "s", "lower");
}

template <typename Callable>
std::vector<double> measure(Callable&& callable, int samples) {
  const auto time_calls = [&callable](std::uint32_t calls) -> double {
    const auto start = std::chrono::steady_clock::now();
    for (std::uint32_t i = 0; i < calls; ++i) static_cast<void>(callable());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  time_calls(1);
  std::uint32_t calls = 1;
  while (calls < 1U << 30 && time_calls(calls) < 0.01) calls *= 2;
  std::vector<double> seconds(static_cast<std::size_t>(samples > 0 ? samples : 0));
  for (double& sample : seconds) sample = time_calls(calls) / calls;
  return seconds;
}

}  // namespace perfstream

#endif  // PERFSTREAM_REPORT_H_
