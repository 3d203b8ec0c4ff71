// Preloaded in place of libevdev's uinput calls, as its manual describes them. The device's node is
// the file $UINPUT_NODE, and each event is a line in it.
#include <libevdev/libevdev-uinput.h>
#include <stdio.h>
#include <stdlib.h>

static FILE* node;

int libevdev_uinput_create_from_device(const struct libevdev* model, int descriptor,
                                       struct libevdev_uinput** device) {
  node = fopen(getenv("UINPUT_NODE"), "w");
  *device = (struct libevdev_uinput*)node;
  return 0;
}

const char* libevdev_uinput_get_devnode(struct libevdev_uinput* device) {
  return getenv("UINPUT_NODE");
}

int libevdev_uinput_write_event(const struct libevdev_uinput* device, unsigned type, unsigned code,
                                int value) {
  fprintf(node, "%u,%u,%d\n", type, code, value);
  fflush(node);
  return 0;
}

void libevdev_uinput_destroy(struct libevdev_uinput* device) { fclose(node); }
