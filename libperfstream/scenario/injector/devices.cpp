#include "devices.h"
#include "base/files.h"

#include <libevdev/libevdev-uinput.h>

#include <algorithm>
#include <cerrno>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "process/child.h"

// These come last, because their macros clash with names in other headers.
#include <X11/Xlib.h>
#include <X11/extensions/XTest.h>

namespace perfstream {
namespace {

constexpr int kStepPixels = 4;
constexpr double kRetrySeconds = 0.05;

class Xtest : public Device {
 public:
  explicit Xtest(const std::string& title) : display_(XOpenDisplay(nullptr), XCloseDisplay) {
    int unused = 0;
    if (!display_) throw Error("cannot open the X display {}", Quote(Environment("DISPLAY")));
    if (!XTestQueryExtension(x(), &unused, &unused, &unused, &unused)) {
      throw Error("the X display has no XTEST extension");
    }
    // Other programs' windows come and go while we look through them.
    XSetErrorHandler([](Display*, XErrorEvent*) { return 0; });
    while (!TakeTurn()) Sleep(kRetrySeconds);
    // A server that cannot be given a title has to be where the pointer goes: in the middle.
    window_ = Find(DefaultRootWindow(x()), title);
    const Window target = window_ != None ? window_ : DefaultRootWindow(x());
    XWindowAttributes size{};
    XGetWindowAttributes(x(), target, &size);
    Window child = None;
    XTranslateCoordinates(x(), target, DefaultRootWindow(x()), size.width / 2, size.height / 2,
                          &left_, &top_, &child);
    Focus();
    XTestFakeMotionEvent(x(), -1, left_, top_, CurrentTime);
    XSync(x(), False);
  }

  void Prepare() override {
    Focus();
    if (const double wait = next_press_ - MonotonicNow(); wait > 0) Sleep(wait);
  }

  void Send(const InputEvent& event) override {
    constexpr int kEvdevToX = 8;
    const bool pressed = event.pressed != 0;
    if (event.kind == InputKind::kKey) {
      XTestFakeKeyEvent(x(), event.code + kEvdevToX, pressed, CurrentTime);
    } else if (event.kind == InputKind::kButton) {
      XTestFakeButtonEvent(x(), Button1, pressed, CurrentTime);
    } else {
      left_ += pressed ? kStepPixels : -kStepPixels;
      XTestFakeMotionEvent(x(), -1, left_, top_, CurrentTime);
    }
    XFlush(x());
    if (event.kind != InputKind::kKey || pressed) return;
    // X's clients take a release and a press in one millisecond for key repeat, and Mir drops both.
    XSync(x(), False);
    next_press_ = MonotonicNow() + 0.002;
  }

  // If Mir's drawing thread happens to read an event, that event waits there for the next one.
  void Wake() override {
    if (window_ == None) return;
    XEvent nothing{.xproperty = {.type = PropertyNotify, .window = window_}};
    XSendEvent(x(), window_, False, NoEventMask, &nothing);
    XFlush(x());
  }

 private:
  Display* x() const { return display_.get(); }

  // A display has one keyboard. Owning a selection is a lock that ends with our connection.
  bool TakeTurn() {
    const Atom lock = XInternAtom(x(), "PERFSTREAM_INPUT", False);
    XGrabServer(x());
    const bool free = XGetSelectionOwner(x(), lock) == None;
    if (free) {
      const Window owner = XCreateSimpleWindow(x(), DefaultRootWindow(x()), 0, 0, 1, 1, 0, 0, 0);
      XSetSelectionOwner(x(), lock, owner, CurrentTime);
    }
    XUngrabServer(x());
    XSync(x(), False);
    return free;
  }

  bool HasTitle(Window window, const std::string& title) {
    Atom type = None;
    int format = 0;
    unsigned long length = 0;
    unsigned long more = 0;
    unsigned char* text = nullptr;
    XGetWindowProperty(x(), window, XInternAtom(x(), "_NET_WM_NAME", False), 0, 64, False,
                       AnyPropertyType, &type, &format, &length, &more, &text);
    const bool same = text != nullptr && title == reinterpret_cast<char*>(text);
    XFree(text);
    return same;
  }

  Window Find(Window window, const std::string& title) {
    if (HasTitle(window, title)) return window;
    Window found = None;
    Window unused = None;
    Window* children = nullptr;
    unsigned count = 0;
    if (!XQueryTree(x(), window, &unused, &unused, &children, &count)) return None;
    for (unsigned i = 0; i < count && found == None; ++i) found = Find(children[i], title);
    XFree(children);
    return found;
  }

  // The focus is set before every event, since any new window may take the focus, and with it our
  // keys.
  void Focus() {
    if (window_ == None) return;
    XRaiseWindow(x(), window_);
    XSetInputFocus(x(), window_, RevertToPointerRoot, CurrentTime);
    XSync(x(), False);
  }

  std::unique_ptr<Display, int (*)(Display*)> display_;
  Window window_ = None;
  int left_ = 0;
  int top_ = 0;
  double next_press_ = 0;
};

bool HasOpened(const std::string& pid, const std::string& node) {
  const std::string links = fmt::format("/proc/{}/fd/", pid);
  return std::ranges::any_of(ListDirectory(links), [&](const std::string& link) {
    return AbsolutePath(links + link) == node;
  });
}

class Uinput : public Device {
 public:
  Uinput(InputKind kind, int code, const std::string& server_pid) {
    libevdev* model = libevdev_new();
    libevdev_set_name(model, "perfstream");
    if (kind == InputKind::kKey) {
      // udev takes a device for a keyboard only if it has the first rows of one.
      for (int key = KEY_ESC; key <= KEY_D; ++key) {
        libevdev_enable_event_code(model, EV_KEY, key, nullptr);
      }
      libevdev_enable_event_code(model, EV_KEY, code, nullptr);
    } else {
      libevdev_enable_event_code(model, EV_KEY, BTN_LEFT, nullptr);
      libevdev_enable_event_code(model, EV_REL, REL_X, nullptr);
      libevdev_enable_event_code(model, EV_REL, REL_Y, nullptr);
    }
    libevdev_uinput* device = nullptr;
    const int status =
        libevdev_uinput_create_from_device(model, LIBEVDEV_UINPUT_OPEN_MANAGED, &device);
    libevdev_free(model);
    Check(status, "cannot make a device with /dev/uinput");
    device_.reset(device);
    const char* node = libevdev_uinput_get_devnode(device);
    if (node == nullptr) throw Error("the new input device has no node in /dev/input");
    while (!HasOpened(server_pid, node)) Sleep(kRetrySeconds);
  }

  void Send(const InputEvent& event) override {
    if (event.kind == InputKind::kMotion) {
      Write(EV_REL, REL_X, event.pressed != 0 ? kStepPixels : -kStepPixels);
    } else {
      Write(EV_KEY, event.code, event.pressed);
    }
    Write(EV_SYN, SYN_REPORT, 0);
  }

 private:
  static void Check(int status, std::string_view what) {
    errno = -status;
    if (status != 0) throw SystemError(what);
  }

  void Write(unsigned type, unsigned code, int value) {
    Check(libevdev_uinput_write_event(device_.get(), type, code, value), "cannot write to uinput");
  }

  std::unique_ptr<libevdev_uinput, void (*)(libevdev_uinput*)> device_{nullptr,
                                                                       libevdev_uinput_destroy};
};

class CommandDevice : public Device {
 public:
  CommandDevice(std::vector<std::string> command, std::unique_ptr<Device> aim)
      : command_(std::move(command)), aim_(std::move(aim)) {}

  void Prepare() override {
    if (aim_) aim_->Prepare();
  }

  void Wake() override {
    if (aim_) aim_->Wake();
  }

  void Send(const InputEvent& event) override {
    // A nudge, which only finds the window under the pointer.
    if (event.index < 0) return aim_ ? aim_->Send(event) : void();
    ChildOptions options{.environment = {{"PATH", Environment("PATH")}},
                         .output = Redirect::Inherit()};
    for (const std::string& word : command_) {
      options.arguments.push_back(
          ReplaceAll(ReplaceAll(word, "{index}", std::to_string(event.index)), "{direction}",
                     event.pressed != 0 ? "down" : "up"));
    }
    const Exit exit = Child(options).Wait();
    if (exit.status != 0) throw Error("{} {}", Join(options.arguments, " "), exit.Describe());
  }

 private:
  std::vector<std::string> command_;
  std::unique_ptr<Device> aim_;
};

}  // namespace

bool CanOpenDisplay() {
  Display* display = XOpenDisplay(nullptr);
  if (display != nullptr) XCloseDisplay(display);
  return display != nullptr;
}

int KeyCode(const std::string& name) {
  constexpr int kLastThatXHas = 247;
  for (int code = 1; code <= kLastThatXHas; ++code) {
    const char* known = libevdev_event_code_get_name(EV_KEY, code);
    if (known != nullptr && Lower(known) == "key_" + name) return code;
  }
  throw Error("no key is named {}; names are like a, 1, space and f5", Quote(name));
}

std::unique_ptr<Device> OpenXtest(const std::string& title) {
  return std::make_unique<Xtest>(title);
}

std::unique_ptr<Device> OpenUinput(InputKind kind, int code, const std::string& server_pid) {
  return std::make_unique<Uinput>(kind, code, server_pid);
}

std::unique_ptr<Device> OpenCommand(std::vector<std::string> command, std::unique_ptr<Device> aim) {
  return std::make_unique<CommandDevice>(std::move(command), std::move(aim));
}

}  // namespace perfstream
