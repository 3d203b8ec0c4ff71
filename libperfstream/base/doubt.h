// What a program could not be sure of, although it did its job: a line that it left out, a
// direction that it guessed, a shard that never came.
//
// Library code adds to a Doubts that its caller gives it, and prints nothing. A program's frame
// prints each doubt and puts it on the stream's marker, so that it also reaches the table, the
// comment and the exit status of the programs further down the pipe.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace perfstream {

struct Doubt {
  std::string text;  // one or more whole sentences, without the program's name
  // A warning could hide a regression, so the run is no clean pass. A note is only shown.
  bool is_warning = false;
  // The gate raised it, and checking again replaces it.
  bool from_gate = false;
  std::string unknown_fields;

  bool operator==(const Doubt&) const = default;
};

class Doubts {
 public:
  using Listener = std::function<void(const Doubt&)>;
  // The listener hears each doubt that is kept, as it is added.
  explicit Doubts(Listener listener = nullptr) : listener_(std::move(listener)) {}

  void Note(std::string text) { Add({std::move(text), false}); }
  void Warn(std::string text) { Add({std::move(text), true}); }
  // A repeated doubt is kept once. After 100 notes, or 100 warnings, one more stands for the rest.
  void Add(Doubt doubt);

  const std::vector<Doubt>& all() const { return all_; }

 private:
  Listener listener_;
  std::vector<Doubt> all_;
};

}  // namespace perfstream
