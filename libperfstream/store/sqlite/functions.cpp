#include "store/sqlite/functions.h"

#include <sqlite3.h>

#include <cmath>

#include "base/summary.h"

namespace perfstream::sql {
namespace {

// The numbers in an aggregate's window. SQLite starts it zeroed.
struct Window {
  double* values;
  size_t begin;
  size_t end;
  size_t capacity;

  static Window* Of(sqlite3_context* context) {
    auto* window = static_cast<Window*>(sqlite3_aggregate_context(context, sizeof(Window)));
    if (!window) sqlite3_result_error_nomem(context);
    return window;
  }
};

void Enter(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  const int type = sqlite3_value_numeric_type(arguments[0]);
  Window* window = Window::Of(context);
  if (!window || type == SQLITE_NULL) return;
  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) {
    return sqlite3_result_error(context, "median and geomean take numbers", -1);
  }
  if (window->end == window->capacity) {
    const size_t capacity = 2 * window->capacity + 8;
    void* grown = sqlite3_realloc64(window->values, capacity * sizeof(double));
    if (!grown) return sqlite3_result_error_nomem(context);
    window->values = static_cast<double*>(grown);
    window->capacity = capacity;
  }
  window->values[window->end++] = sqlite3_value_double(arguments[0]);
}

void Leave(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  Window* window = Window::Of(context);
  if (window && sqlite3_value_type(arguments[0]) != SQLITE_NULL) ++window->begin;
}

double GeometricMean(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += value > 0 ? std::log(value) : NAN;
  return std::exp(sum / static_cast<double>(values.size()));
}

// SQLite turns NaN into NULL.
template <double (*Summarise)(std::span<const double>)>
void Current(sqlite3_context* context) {
  if (const Window* window = Window::Of(context)) {
    sqlite3_result_double(context,
                          Summarise({window->values + window->begin, window->end - window->begin}));
  }
}

template <double (*Summarise)(std::span<const double>)>
void Final(sqlite3_context* context) {
  Current<Summarise>(context);
  if (const Window* window = Window::Of(context)) sqlite3_free(window->values);
}

template <double (*Summarise)(std::span<const double>)>
void AddAggregate(sqlite3* db, const char* name) {
  sqlite3_create_window_function(db, name, 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr, Enter,
                                 Final<Summarise>, Current<Summarise>, Leave, nullptr);
}

}  // namespace

void AddSqliteFunctions(sqlite3* db) {
  AddAggregate<Median>(db, "median");
  AddAggregate<GeometricMean>(db, "geomean");
}

}  // namespace perfstream::sql
