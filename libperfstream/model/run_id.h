// Adapters name repetitions BASE.N, and may make one of every row. The store keeps each BASE once.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace perfstream {

struct RunId {
  static constexpr int64_t kNoRepetition = -1;

  std::string_view base;
  int64_t repetition = kNoRepetition;

  // Splits only what ToString puts together again exactly.
  static RunId Of(std::string_view run) {
    const size_t dot = run.rfind('.');
    if (dot == run.npos) return {run};
    const std::string_view digits = run.substr(dot + 1);
    int64_t number = kNoRepetition;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (number < 0 || std::to_string(number) != digits) return {run};
    return {run.substr(0, dot), number};
  }

  std::string ToString() const {
    std::string run(base);
    if (repetition != kNoRepetition) run.append(".").append(std::to_string(repetition));
    return run;
  }
};

}  // namespace perfstream
