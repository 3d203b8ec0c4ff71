// A 3x3 blur, compiled just in time. Setting DROP_SCHEDULE stands for the commit that slows it.
#include <Halide.h>
#include <perfstream/report.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

int main() {
  constexpr int kSize = 1024;
  Halide::Buffer<uint16_t> input(kSize + 2, kSize + 2);
  input.for_each_element([&](int column, int row) { input(column, row) = column + row; });

  Halide::Var x, y;
  Halide::Func across, blur;
  across(x, y) = (input(x, y) + input(x + 1, y) + input(x + 2, y)) / 3;
  blur(x, y) = (across(x, y) + across(x, y + 1) + across(x, y + 2)) / 3;
  if (std::getenv("DROP_SCHEDULE") == nullptr) {
    blur.vectorize(x, 16);
    across.store_root().compute_at(blur, y).vectorize(x, 16);
  }
  blur.compile_jit();

  Halide::Buffer<uint16_t> output(kSize, kSize);
  const auto seconds = perfstream::measure([&] { blur.realize(output); });
  if (output(100, 200) != input(101, 201)) {
    std::puts("Error: the blur of a ramp is not that ramp");
    return 1;
  }
  perfstream::report("blur", seconds);
  std::puts("Success!");
}
