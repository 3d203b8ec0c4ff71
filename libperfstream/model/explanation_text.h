// An explanation in a few lines, the same for terminals, stock tools, pages and comments.
#pragma once

#include <string>
#include <vector>

#include "model/result.h"

namespace perfstream {

// It reads `text`, then the place of `cause` if there is one, and then `after`. The three are apart
// so that a page can make the place a link.
struct WhyLine {
  std::string text;
  const Cause* cause = nullptr;
  std::string after;
  bool is_diff = false;  // `text` is a line of source, after its - or +.
};

// The lines point into `explanation`.
std::vector<WhyLine> WhyLines(const Explanation& explanation);

// "table.c:88", or the file alone.
std::string PlaceText(const Cause& cause);

// "+59 ms".
std::string SignedQuantity(double change, std::string_view unit);

// The lines after "why: ", each indented to match, and safe on a terminal.
std::string ExplanationText(const Explanation& explanation);
// The same, or nothing for a result without an explanation.
inline std::string WhyText(const Result& result) {
  return result.explanation ? ExplanationText(*result.explanation) : "";
}

}  // namespace perfstream
