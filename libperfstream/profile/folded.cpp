#include "profile/folded.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/lines.h"
#include "base/number.h"
#include "base/text.h"
#include "base/utf8.h"

namespace perfstream {
namespace {

uint32_t FoldedFrame(std::string_view text, ProfileBuilder& builder) {
  const size_t open = text.rfind(" (");
  const size_t colon = text.rfind(':');
  if (text.ends_with(')') && open != text.npos && colon != text.npos && colon > open) {
    const int64_t line = ParseInteger(text.substr(colon + 1, text.size() - colon - 2)).value_or(-1);
    if (line >= 0 && line < INT32_MAX) {
      return builder.Frame(
          {std::string(text.substr(0, open)), std::string(text.substr(open + 2, colon - open - 2))},
          line);
    }
  }
  return builder.NamedFrame(text);
}

// Takes the last word off `line`, if it is a weight and not all that there is.
std::optional<double> TakeWeight(std::string_view& line) {
  const size_t space = line.find_last_of(" \t");
  const std::optional<double> weight =
      space == line.npos ? std::nullopt : ParseNumber(line.substr(space));
  if (!weight || !std::isfinite(*weight)) return std::nullopt;
  line = Trim(line.substr(0, space));
  return weight;
}

}  // namespace

Profile ReadFolded(Input& input) {
  ProfileBuilder builder("samples", 1);
  std::unordered_map<std::string, uint32_t> known;
  LineReader lines(input);
  size_t stacks = 0;
  size_t with_two_weights = 0;
  for (std::string_view line; lines.Next(line);) {
    line = Trim(line);
    if (line.empty() || line.starts_with("# ")) continue;
    const std::optional<double> weight = TakeWeight(line);
    if (!weight) throw lines.ErrorHere("expected a stack and its weight, as in 'main;parse 12'");
    if (*weight != std::floor(*weight)) throw lines.ErrorHere("a weight must be a whole number");
    std::string_view shorter = line;
    with_two_weights += TakeWeight(shorter) ? 1 : 0;
    ++stacks;
    try {
      Stack stack;
      for (const std::string_view name : Split(line, ';')) {
        const auto [entry, added] = known.try_emplace(std::string(name));
        if (added) entry->second = FoldedFrame(name, builder);
        stack.push_back(entry->second);
      }
      std::ranges::reverse(stack);
      builder.Add(stack, 0, *weight);
    } catch (const Error& error) {
      throw lines.ErrorHere(error.what());
    }
  }
  if (stacks > 0 && with_two_weights == stacks) {
    throw Error("{}: each line has two weights; give one profile, not a difference", input.name());
  }
  return std::move(builder).Finish();
}

std::string FoldedText(const Profile& profile) {
  std::vector<std::string> names;
  names.reserve(profile.functions.size());
  for (const ProfileFunction& function : profile.functions) {
    names.push_back(ReplaceAll(Printable(function.name), ";", ":"));
  }
  std::map<std::string, double> weights;
  for (const ProfileSample& sample : profile.samples) {
    if (sample.values[0] == 0) continue;
    std::string line;
    for (auto frame = sample.stack.rbegin(); frame != sample.stack.rend(); ++frame) {
      line.append(line.empty() ? "" : ";").append(names[profile.frames[*frame].function]);
    }
    weights[line] += sample.values[0];
  }
  std::string text;
  for (const auto& [line, weight] : weights) text += fmt::format("{} {:.0f}\n", line, weight);
  return text;
}

}  // namespace perfstream
