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

Tone ToneOf(const Change& change);

}  // namespace perfstream
