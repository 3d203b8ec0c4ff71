// A 9x9 blur, compiled just in time. Setting DROP_SCHEDULE stands for the commit that slows it.
#include <Halide.h>
#include <perfstream/report.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

int main() {
  constexpr int kSize = 512;
  constexpr int kTaps = 9;
  Halide::Buffer<uint16_t> input(kSize + kTaps, kSize + kTaps);
  input.for_each_element([&](int column, int row) { input(column, row) = column + row; });

  Halide::Var x, y;
  Halide::Func across, blur;
  Halide::Expr sum = input(x, y);
  for (int tap = 1; tap < kTaps; ++tap) sum += input(x + tap, y);
  across(x, y) = sum / kTaps;
  sum = across(x, y);
  for (int tap = 1; tap < kTaps; ++tap) sum += across(x, y + tap);
  blur(x, y) = sum / kTaps;
  if (std::getenv("DROP_SCHEDULE") == nullptr) {
    blur.vectorize(x, 16);
    across.store_root().compute_at(blur, y).vectorize(x, 16);
  }
  blur.compile_jit();

  Halide::Buffer<uint16_t> output(kSize, kSize);
  const auto seconds = perfstream::measure([&] { blur.realize(output); }, 30);
  if (output(100, 200) != input(100 + kTaps / 2, 200 + kTaps / 2)) {
    std::puts("Error: the blur of a ramp is not that ramp");
    return 1;
  }
  // The best sample, as in Halide's own benchmarks: it is the least disturbed by other programs.
  perfstream::report("blur", *std::min_element(seconds.begin(), seconds.end()));
  std::puts("Success!");
}
