#include "profile/pprof.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "base/compression.h"
#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"
#include "pprof.pb.h"

namespace perfstream {
namespace {

constexpr std::string_view kCallsColumn = "calls";
constexpr std::string_view kNoteComment = "perfstream note: ";
constexpr std::string_view kCompilerComment = "perfstream compiler: ";
constexpr std::string_view kLibraryComment = "perfstream library: ";

struct PprofUnit {
  std::string_view theirs;
  std::string_view ours;
  double factor;
};
constexpr PprofUnit kPprofUnits[] = {{"nanoseconds", "ns", 1},    {"microseconds", "ns", 1e3},
                                     {"milliseconds", "ns", 1e6}, {"seconds", "ns", 1e9},
                                     {"bytes", "B", 1},           {"count", "samples", 1}};

std::string RunColumn(size_t run) { return fmt::format("run{}", run + 1); }

uint32_t LineNumber(int64_t number) { return number > 0 && number < INT32_MAX ? number : 0; }

class PprofDecoder {
 public:
  explicit PprofDecoder(const pprof::File& file) : file_(file) {
    for (const pprof::Mapping& mapping : file.mappings()) mappings_[mapping.id()] = &mapping;
    for (const pprof::Function& function : file.functions()) functions_[function.id()] = &function;
    for (const pprof::Location& location : file.locations()) locations_[location.id()] = &location;
  }

  Profile Decode() {
    ChooseColumns();
    const PprofUnit unit = UnitOf(file_.columns(columns_[0]));
    const PprofUnit period = UnitOf(file_.period_kind());
    const bool periodic = period.ours == unit.ours && file_.period() > 0;
    const double single = unit.ours == "samples" ? 1 : 0;
    ProfileBuilder builder(ValidUtf8(unit.ours),
                           periodic ? period.factor * static_cast<double>(file_.period()) : single);
    for (const pprof::Row& row : file_.rows()) {
      if (row.values_size() != file_.columns_size()) throw Error("a sample lacks values");
      Stack stack;
      for (const uint64_t location : row.locations()) {
        const Stack& frames = FramesOf(location, builder);
        stack.insert(stack.end(), frames.begin(), frames.end());
        if (stack.size() > kMaxStackDepth) break;
      }
      const double calls = calls_ < 0 ? 0 : static_cast<double>(row.values(calls_));
      for (size_t run = 0; run < columns_.size(); ++run) {
        builder.Add(stack, run, unit.factor * static_cast<double>(row.values(columns_[run])),
                    calls);
      }
    }
    for (const int64_t comment : file_.comments()) ReadComment(Text(comment), builder.facts());
    return std::move(builder).Finish();
  }

 private:
  const std::string& Text(int64_t index) const {
    if (index < 0 || index >= file_.strings_size()) throw Error("it names a text that it lacks");
    return file_.strings(static_cast<int>(index));
  }

  template <typename Entry>
  static const Entry& Find(const std::unordered_map<uint64_t, const Entry*>& table, uint64_t id) {
    const auto found = table.find(id);
    if (found == table.end()) throw Error("it names a location or function that it lacks");
    return *found->second;
  }

  PprofUnit UnitOf(const pprof::Column& column) const {
    const std::string& name = Text(column.unit());
    const PprofUnit* known = std::ranges::find(kPprofUnits, name, &PprofUnit::theirs);
    return known == std::end(kPprofUnits) ? PprofUnit{name, name, 1} : *known;
  }

  void ChooseColumns() {
    if (file_.columns().empty()) throw Error("it has no kind of sample");
    int usual = file_.columns_size() - 1;
    for (int i = 0; i < file_.columns_size(); ++i) {
      const int64_t name = file_.columns(i).name();
      if (Text(name) == RunColumn(columns_.size())) columns_.push_back(i);
      if (Text(name) == kCallsColumn) calls_ = i;
      if (name != 0 && name == file_.default_column()) usual = i;
    }
    if (columns_.empty()) columns_ = {usual};
  }

  const Stack& FramesOf(uint64_t id, ProfileBuilder& builder) {
    Stack& frames = frames_[id];
    if (!frames.empty()) return frames;
    const pprof::Location& location = Find(locations_, id);
    const auto mapping = mappings_.find(location.mapping());
    const std::string& module = Text(mapping == mappings_.end() ? 0 : mapping->second->file());
    for (const pprof::Line& line : location.lines()) {
      const pprof::Function& function = Find(functions_, line.function());
      frames.push_back(builder.Frame(
          {Text(function.name()), Text(function.file()), module, LineNumber(function.start_line())},
          LineNumber(line.number())));
    }
    if (frames.empty()) frames = {builder.Frame({ModuleFrameName(module), "", module})};
    return frames;
  }

  static void ReadComment(std::string_view text, ProfileFacts& facts) {
    if (Consume(text, kNoteComment)) {
      facts.notes.emplace(text);
    } else if (Consume(text, kCompilerComment)) {
      facts.compilers.emplace(text);
    } else if (Consume(text, kLibraryComment) && text.find(' ') != text.npos) {
      facts.libraries.emplace(text.substr(text.find(' ') + 1), text.substr(0, text.find(' ')));
    }
  }

  const pprof::File& file_;
  std::unordered_map<uint64_t, const pprof::Mapping*> mappings_;
  std::unordered_map<uint64_t, const pprof::Function*> functions_;
  std::unordered_map<uint64_t, const pprof::Location*> locations_;
  std::unordered_map<uint64_t, Stack> frames_;  // by location
  std::vector<int> columns_;                    // by run
  int calls_ = -1;
};

class PprofEncoder {
 public:
  explicit PprofEncoder(const Profile& profile) : profile_(profile) { Index(""); }

  std::string Encode() {
    const bool counted = std::ranges::any_of(profile_.samples, &ProfileSample::calls);
    AddColumns(counted);
    AddFrames();
    for (const ProfileSample& sample : profile_.samples) {
      pprof::Row& row = *file_.add_rows();
      for (const uint32_t frame : sample.stack) row.add_locations(frame + 1);
      for (const double value : sample.values) row.add_values(std::llround(value));
      if (counted) row.add_values(std::llround(sample.calls));
    }
    for (const std::string& note : profile_.facts.notes) Comment(kNoteComment, note);
    for (const std::string& name : profile_.facts.compilers) Comment(kCompilerComment, name);
    for (const auto& [name, id] : profile_.facts.libraries)
      Comment(kLibraryComment, id + " " + name);
    if (file_.ByteSizeLong() > kMaxPprofBytes) {
      throw Error("the profile comes to more than the limit of {} MiB", kMaxPprofBytes >> 20);
    }
    return Gzip(file_.SerializeAsString());
  }

 private:
  int64_t Index(std::string_view text) {
    const auto [entry, added] = strings_.try_emplace(std::string(text), strings_.size());
    if (added) file_.add_strings(entry->first);
    return entry->second;
  }

  void Comment(std::string_view kind, const std::string& text) {
    file_.add_comments(Index(std::string(kind) + text));
  }

  void AddColumns(bool counted) {
    const PprofUnit* known = std::ranges::find(kPprofUnits, profile_.unit, &PprofUnit::ours);
    const int64_t unit = Index(known == std::end(kPprofUnits) ? profile_.unit : known->theirs);
    const auto set = [&](pprof::Column* column, std::string_view name, int64_t its_unit) {
      column->set_name(Index(name));
      column->set_unit(its_unit);
    };
    const std::string only = profile_.unit == "ns" ? "time" : "cost";
    for (size_t run = 0; run < profile_.runs; ++run) {
      set(file_.add_columns(), profile_.runs == 1 ? only : RunColumn(run), unit);
    }
    if (counted) set(file_.add_columns(), kCallsColumn, Index("count"));
    file_.set_default_column(file_.columns(0).name());
    set(file_.mutable_period_kind(), only, unit);
    file_.set_period(std::llround(std::min(profile_.quantum, 1e18)));
  }

  void AddFrames() {
    std::unordered_map<std::string_view, uint64_t> modules;
    for (const ProfileFunction& function : profile_.functions) {
      pprof::Function& added = *file_.add_functions();
      added.set_id(file_.functions_size());
      added.set_name(Index(function.name));
      added.set_file(Index(function.file));
      added.set_start_line(function.start_line);
      if (!modules.try_emplace(function.module, modules.size() + 1).second) continue;
      pprof::Mapping& mapping = *file_.add_mappings();
      mapping.set_id(modules.size());
      mapping.set_file(Index(function.module));
      mapping.set_has_functions(true);
    }
    for (const auto [function, number] : profile_.frames) {
      pprof::Location& location = *file_.add_locations();
      location.set_id(file_.locations_size());
      location.set_mapping(modules[profile_.functions[function].module]);
      pprof::Line& line = *location.add_lines();
      line.set_function(function + 1);
      line.set_number(number);
    }
  }

  const Profile& profile_;
  pprof::File file_;
  std::unordered_map<std::string, int64_t> strings_;
};

}  // namespace

Profile DecodePprof(std::string_view bytes) {
  const std::optional<std::string> unpacked =
      IsGzip(bytes) ? Inflate(bytes, Wrapping::kGzip, kMaxPprofBytes) : std::string(bytes);
  if (!unpacked || unpacked->size() > kMaxPprofBytes) {
    throw Error("the profile is damaged, or unpacks to more than the limit of {} MiB",
                kMaxPprofBytes >> 20);
  }
  pprof::File file;
  if (!file.ParseFromString(*unpacked)) throw Error("the profile is damaged, or is not pprof");
  return PprofDecoder(file).Decode();
}

std::string EncodePprof(const Profile& profile) { return PprofEncoder(profile).Encode(); }

std::vector<Profile> JoinProfiles(const std::vector<std::string>& encoded) {
  if (encoded.size() == 1) return {DecodePprof(encoded[0])};
  std::vector<ProfileBuilder> builders;
  for (const std::string& bytes : encoded) {
    const Profile profile = DecodePprof(bytes);
    const auto same = std::ranges::find(builders, profile.unit, &ProfileBuilder::unit);
    (same == builders.end() ? builders.emplace_back(profile.unit) : *same).AddRuns(profile);
  }
  std::vector<Profile> joined;
  joined.reserve(builders.size());
  for (ProfileBuilder& builder : builders) joined.push_back(std::move(builder).Finish());
  return joined;
}

Profile MeanRun(Profile profile) {
  // What rounding takes from one stack goes to the next, so that the total holds.
  double owed = 0;
  for (ProfileSample& sample : profile.samples) {
    owed += std::reduce(sample.values.begin(), sample.values.end()) / profile.runs;
    sample.values = {std::max(std::round(owed), 0.0)};
    owed -= sample.values[0];
  }
  profile.runs = 1;
  return profile;
}

}  // namespace perfstream
