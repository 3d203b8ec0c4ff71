#include "scenario/client.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>
#include <wayland-client.h>
#include <xdg-shell.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "base/clock.h"
#include "base/error.h"
#include "base/io.h"
#include "scenario/tracepoints.h"

namespace perfstream {
namespace {

constexpr int kMaxPixels = 8192;
constexpr auto kIgnore = [](void*, auto...) {};

void Say(std::string_view line) {
  StandardOutput().Write(line);
  StandardOutput().Flush();
}

// The listeners only record what happened, and Run acts on it, so that no exception crosses
// libwayland.
class Client {
 public:
  Client(Behavior behavior, double work_seconds)
      : behavior_(behavior), work_seconds_(work_seconds), display_(wl_display_connect(nullptr)) {
    if (display_ == nullptr) {
      throw SystemError("cannot connect to the Wayland server that WAYLAND_DISPLAY names");
    }
  }
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { wl_display_disconnect(display_); }

  void Run() {
    BindGlobals();
    OpenWindow();
    while (!closed_) {
      if (wl_display_dispatch(display_) < 0) throw SystemError("lost the Wayland server");
      if (std::exchange(configured_, false) && Resize()) Draw();
      for (; !news_.empty(); news_.pop_front()) Say(news_.front());
      for (; !inputs_.empty(); inputs_.pop_front()) Handle(inputs_.front());
      if (behavior_ == Behavior::kContinuous && frames_ > 0 && undone_.empty()) Draw();
    }
  }

 private:
  static Client& Of(void* self) { return *static_cast<Client*>(self); }

  void BindGlobals() {
    static const wl_registry_listener listener = {
        [](void* self, wl_registry*, uint32_t name, const char* interface, uint32_t) {
          Of(self).globals_.emplace(interface, name);
        },
        kIgnore};
    wl_registry* registry = wl_display_get_registry(display_);
    wl_registry_add_listener(registry, &listener, this);
    if (wl_display_roundtrip(display_) < 0) throw SystemError("lost the Wayland server");
    // Version 1 of each is enough, and every server has it.
    const auto bind = [&](const wl_interface& interface) {
      if (!globals_.contains(interface.name)) throw Error("the server has no {}", interface.name);
      return wl_registry_bind(registry, globals_[interface.name], &interface, 1);
    };
    compositor_ = static_cast<wl_compositor*>(bind(wl_compositor_interface));
    shm_ = static_cast<wl_shm*>(bind(wl_shm_interface));
    shell_ = static_cast<xdg_wm_base*>(bind(xdg_wm_base_interface));
    if (globals_.contains(wl_seat_interface.name)) {
      static const wl_seat_listener seat = {OnCapabilities, kIgnore};
      wl_seat_add_listener(static_cast<wl_seat*>(bind(wl_seat_interface)), &seat, this);
    }
    // So that we listen to the keyboard before the window can get the focus.
    if (wl_display_roundtrip(display_) < 0) throw SystemError("lost the Wayland server");
  }

  static void OnCapabilities(void* self, wl_seat* seat, uint32_t capabilities) {
    const uint32_t added = capabilities & ~Of(self).capabilities_;
    Of(self).capabilities_ |= added;
    if ((added & WL_SEAT_CAPABILITY_KEYBOARD) != 0) Of(self).Listen(wl_seat_get_keyboard(seat));
    if ((added & WL_SEAT_CAPABILITY_POINTER) != 0) Of(self).Listen(wl_seat_get_pointer(seat));
  }

  void Listen(wl_keyboard* keyboard) {
    static const wl_keyboard_listener listener = {
        .keymap = [](void*, wl_keyboard*, uint32_t, int descriptor,
                     uint32_t) { close(descriptor); },
        .enter = [](void* self, auto...) { Of(self).news_.push_back(kKeyboardFocusLine); },
        .leave = kIgnore,
        .key = [](void* self, wl_keyboard*, uint32_t, uint32_t, uint32_t key,
                  uint32_t state) { Of(self).Receive(InputKind::kKey, key, state); },
        .modifiers = kIgnore};
    wl_keyboard_add_listener(keyboard, &listener, this);
  }

  void Listen(wl_pointer* pointer) {
    static const wl_pointer_listener listener = {
        .enter = [](void* self, auto...) { Of(self).news_.push_back(kPointerFocusLine); },
        .leave = kIgnore,
        .motion = [](void* self, auto...) { Of(self).Receive(InputKind::kMotion, 0, 0); },
        .button = [](void* self, wl_pointer*, uint32_t, uint32_t, uint32_t button,
                     uint32_t state) { Of(self).Receive(InputKind::kButton, button, state); },
        .axis = kIgnore};
    wl_pointer_add_listener(pointer, &listener, this);
  }

  void Receive(InputKind kind, uint32_t code, uint32_t state) {
    inputs_.push_back({received_++, kind, static_cast<int32_t>(code), state});
  }

  void OpenWindow() {
    static const xdg_wm_base_listener shell = {
        [](void*, xdg_wm_base* base, uint32_t serial) { xdg_wm_base_pong(base, serial); }};
    static const xdg_surface_listener role = {
        [](void* self, xdg_surface* surface, uint32_t serial) {
          xdg_surface_ack_configure(surface, serial);
          Of(self).configured_ = true;
        }};
    static const xdg_toplevel_listener window = {
        [](void* self, xdg_toplevel*, int width, int height, wl_array*) {
          if (width <= 0 || height <= 0) return;
          Of(self).wanted_size_ = {std::min(width, kMaxPixels), std::min(height, kMaxPixels)};
        },
        [](void* self, xdg_toplevel*) { Of(self).closed_ = true; }};

    xdg_wm_base_add_listener(shell_, &shell, this);
    surface_ = wl_compositor_create_surface(compositor_);
    xdg_surface* shell_surface = xdg_wm_base_get_xdg_surface(shell_, surface_);
    xdg_surface_add_listener(shell_surface, &role, this);
    xdg_toplevel* toplevel = xdg_surface_get_toplevel(shell_surface);
    xdg_toplevel_add_listener(toplevel, &window, this);
    xdg_toplevel_set_title(toplevel, "perfstream-client");
    wl_surface_commit(surface_);
  }

  // Two buffers of different greys, never written again, so that a frame costs only its `work`.
  bool Resize() {
    if (size_ == wanted_size_) return false;
    size_ = wanted_size_;
    const auto [width, height] = size_;
    const int bytes = width * height * 4;
    const int memory = memfd_create("perfstream-client", MFD_CLOEXEC);
    if (memory < 0) throw SystemError("cannot make a buffer");
    Output pixels = Output::ToDescriptor(memory, "a buffer");
    for (const char grey : {'\x60', '\x70'}) pixels.Write(std::string(bytes, grey));
    pixels.Flush();
    wl_shm_pool* pool = wl_shm_create_pool(shm_, memory, 2 * bytes);
    for (int i = 0; i < 2; ++i) {
      buffers_[i] = wl_shm_pool_create_buffer(pool, i * bytes, width, height, width * 4,
                                              WL_SHM_FORMAT_XRGB8888);
    }
    wl_shm_pool_destroy(pool);
    return true;
  }

  void Draw() {
    static const wl_callback_listener listener = {
        [](void* self, wl_callback* callback, uint32_t) { Of(self).FinishFrame(callback); }};
    const int64_t frame = frames_++;
    TraceFrameBegan(frame);
    for (const double end = MonotonicNow() + work_seconds_; MonotonicNow() < end;) {
    }
    wl_callback* callback = wl_surface_frame(surface_);
    wl_callback_add_listener(callback, &listener, this);
    undone_[callback] = frame;
    wl_surface_attach(surface_, buffers_[frame % 2], 0, 0);
    wl_surface_damage(surface_, 0, 0, size_.first, size_.second);
    wl_surface_commit(surface_);
    TraceFrameCommitted(frame);
    wl_display_flush(display_);
  }

  void FinishFrame(wl_callback* callback) {
    TraceFrameDone(undone_.extract(callback).mapped());
    wl_callback_destroy(callback);
    if (!std::exchange(shown_, true)) news_.push_back(kReadyLine);
  }

  bool WantsFrame(const InputEvent& event) const {
    if (!has_callback_) return behavior_ == Behavior::kSwapOnInput;
    char draw = 0;
    if (send(STDIN_FILENO, &event, sizeof event, MSG_NOSIGNAL) != sizeof event ||
        recv(STDIN_FILENO, &draw, 1, 0) != 1) {
      throw Error("the scenario's callback is gone");
    }
    return draw != 0;
  }

  // The event is traced here and not on arrival, so that the frame that follows in the trace is
  // this event's own.
  void Handle(const InputEvent& event) {
    TraceInputReceived(event);
    if (WantsFrame(event) && frames_ > 0) Draw();
    Say(fmt::format("{}{}\n", kHandledPrefix, event.index + 1));
  }

  const Behavior behavior_;
  const double work_seconds_;
  const bool has_callback_ = !Environment(kCallbackVariable).empty();
  wl_display* const display_;
  std::map<std::string, uint32_t> globals_;
  wl_compositor* compositor_ = nullptr;
  wl_shm* shm_ = nullptr;
  xdg_wm_base* shell_ = nullptr;
  wl_surface* surface_ = nullptr;
  wl_buffer* buffers_[2] = {};
  uint32_t capabilities_ = 0;
  std::pair<int, int> size_ = {0, 0};
  std::pair<int, int> wanted_size_ = {200, 200};
  std::deque<InputEvent> inputs_;
  std::deque<std::string_view> news_;
  std::map<wl_callback*, int64_t> undone_;
  int64_t received_ = 0;
  int64_t frames_ = 0;
  bool configured_ = false;
  bool shown_ = false;
  bool closed_ = false;
};

}  // namespace

void RunClient(Behavior behavior, double work_seconds) { Client(behavior, work_seconds).Run(); }

}  // namespace perfstream
