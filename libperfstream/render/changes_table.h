// Steps as a table.

#pragma once

#include <span>
#include <string>

#include "history/changes.h"
#include "render/grid.h"

namespace perfstream {

std::string RenderChanges(std::span<const Series> series, Format format, const Screen& screen);

// A point's commit, shortened if it is a hash, or else its time.
std::string ShortPlace(const Point& point);

// The words that perfstream-changes(1) explains, such as "regressed" and "undone".
std::string FindingOf(const Change& change);
std::string StateOf(const Change& change);
Tone ToneOf(const Change& change);

}  // namespace perfstream
