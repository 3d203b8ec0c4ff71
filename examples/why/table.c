// Writes a table as text, again and again.

#include <stdio.h>
#include <string.h>

enum { kRows = 2000, kRepeats = 150 };

static char text[kRows * 32];
static char* end;

static void append_row(int id, const char* name) {
  snprintf(end, 32, "%d,%s\n", id, name);
  end += strlen(end);
}

static size_t export_table(void) {
  end = text;
  for (int id = 0; id < kRows; ++id) append_row(id, id % 2 ? "odd" : "even");
  return end - text;
}

int main(void) {
  size_t bytes = 0;
  for (int i = 0; i < kRepeats; ++i) bytes += export_table();
  printf("%zu bytes\n", bytes);
  return 0;
}
