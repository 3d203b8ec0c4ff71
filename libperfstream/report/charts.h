// Graphs as inline SVG, drawn with attributes alone. All numbers given must be finite.
#pragma once

#include <string>
#include <vector>

#include "render/grid.h"

namespace perfstream::svg {

// The element around a drawing. One without a description is only decoration.
std::string Picture(double width, double height, std::string_view description,
                    std::string_view content);

struct Mark {
  double x = 0;
  double y = 0;
  std::vector<double> runs;  // drawn as their range
  std::string title;         // shown on hover
};

struct Line {
  std::string name;
  std::vector<Mark> marks;  // from left to right
};

// A place on the horizontal axis.
struct Note {
  double x = 0;
  std::string text;
  Tone tone = Tone::kPlain;
};

struct LineChart {
  std::string description;
  std::string unit;
  std::string x_title;
  bool logarithmic = false;  // both axes, if every value is positive
  std::vector<Line> lines;   // none of them empty
  std::vector<Note> ticks;   // from left to right; those that would collide are left out
  std::vector<Note> steps;
};

std::string Lines(const LineChart& chart);
// The colour and shape of a chart's line, for its legend.
std::string Swatch(size_t line);

struct Bar {
  std::string name;
  double value = 0;
  std::vector<double> runs;  // drawn as dots
  std::string note;
  Tone tone = Tone::kPlain;
};

std::string Bars(const std::string& description, const std::string& unit,
                 const std::vector<Bar>& bars);

// Small enough for a table's cell. All four are in percent, and may be infinite; `extent` is the
// change at the edge.
std::string Interval(double change, double low, double high, double extent, Tone tone);
std::string Sparkline(const std::vector<double>& values, Tone tone);

}  // namespace perfstream::svg
