// Keeps users' text from being taken for a command by a CI service.
//
// GitHub Actions obeys a line that begins with "::", even after blanks. It and other services obey
// "##[", "##vso[" or "##teamcity[" anywhere in a line. Escaping each name cannot prevent that,
// since wrapping a sentence can put any word first. So this is applied last, to all that a program
// writes to standard error, and to standard output where that is text.
//
// The last character of such a mark is written as \u003a or \u005b. JSON and TOML read that back as
// the same text, so one rule serves every format.
#pragma once

#include <string>
#include <string_view>

namespace perfstream {

class WorkflowCommandEscaper {
 public:
  // Takes the next piece of one output. A mark may be split between pieces.
  std::string Escape(std::string_view text);

 private:
  enum class After { kLineStart, kLeadingColon, kHash, kTwoHashes, kOtherText };
  After after_ = After::kLineStart;
};

}  // namespace perfstream
