#include "trace/ctf.h"

#include <babeltrace2/babeltrace.h>

#include <algorithm>
#include <exception>
#include <filesystem>
#include <map>
#include <memory>
#include <unordered_map>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace perfstream {
namespace {

template <typename T, auto Release>
using Owned = std::unique_ptr<T, decltype([](T* object) { Release(object); })>;
using Plugins = Owned<const bt_plugin_set, bt_plugin_set_put_ref>;
using Value = Owned<bt_value, bt_value_put_ref>;

// The library's innermost cause is the one that names the damage.
Error LibraryError(const std::string& directory) {
  std::string cause = "libbabeltrace2 gives no reason";
  const Owned<const bt_error, bt_error_release> error(bt_current_thread_take_error());
  if (error && bt_error_get_cause_count(error.get()) > 0) {
    cause = bt_error_cause_get_message(bt_error_borrow_cause_by_index(error.get(), 0));
  }
  return Error("{}: cannot read the trace, which may be damaged or cut: {}", directory, cause);
}

void AppendValues(const bt_field* field, std::vector<FieldValue>& values) {
  if (field == nullptr) return;
  const auto is = [type = bt_field_get_class_type(field)](bt_field_class_type other) {
    return bt_field_class_type_is(type, other) != 0;
  };
  if (is(BT_FIELD_CLASS_TYPE_SIGNED_INTEGER)) {
    values.emplace_back(bt_field_integer_signed_get_value(field));
  } else if (is(BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER)) {
    const uint64_t value = bt_field_integer_unsigned_get_value(field);
    values.push_back(value > INT64_MAX ? FieldValue(value) : static_cast<int64_t>(value));
  } else if (is(BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL)) {
    values.emplace_back(double{bt_field_real_single_precision_get_value(field)});
  } else if (is(BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL)) {
    values.emplace_back(bt_field_real_double_precision_get_value(field));
  } else if (is(BT_FIELD_CLASS_TYPE_STRING)) {
    values.emplace_back(std::string_view(bt_field_string_get_value(field)));
  } else if (is(BT_FIELD_CLASS_TYPE_VARIANT)) {
    AppendValues(bt_field_variant_borrow_selected_option_field_const(field), values);
  } else if (is(BT_FIELD_CLASS_TYPE_ARRAY)) {
    for (uint64_t i = 0; i < bt_field_array_get_length(field); ++i) {
      AppendValues(bt_field_array_borrow_element_field_by_index_const(field, i), values);
    }
  }
}

bool IsStructure(const bt_field* field) {
  return field != nullptr && bt_field_get_class_type(field) == BT_FIELD_CLASS_TYPE_STRUCTURE;
}

const bt_field* Member(const bt_field* parent, const std::string& path) {
  if (!IsStructure(parent)) return nullptr;
  const size_t dot = path.find('.');
  if (dot == std::string::npos) {
    return bt_field_structure_borrow_member_field_by_name_const(parent, path.c_str());
  }
  return Member(Member(parent, path.substr(0, dot)), path.substr(dot + 1));
}

void AppendNames(const bt_field* parent, const std::string& prefix,
                 std::vector<std::string>& names) {
  if (!IsStructure(parent)) return;
  const bt_field_class* type = bt_field_borrow_class_const(parent);
  for (uint64_t i = 0; i < bt_field_class_structure_get_member_count(type); ++i) {
    const std::string name =
        prefix + bt_field_class_structure_member_get_name(
                     bt_field_class_structure_borrow_member_by_index_const(type, i));
    const bt_field* member = bt_field_structure_borrow_member_field_by_index_const(parent, i);
    if (IsStructure(member)) {
      AppendNames(member, name + ".", names);
    } else {
      names.push_back(name);
    }
  }
}

const bt_field* PacketContext(const bt_event* event) {
  return bt_packet_borrow_context_field_const(bt_event_borrow_packet_const(event));
}

constexpr const bt_field* (*kScopes[])(const bt_event*) = {
    bt_event_borrow_payload_field_const, bt_event_borrow_specific_context_field_const,
    bt_event_borrow_common_context_field_const, PacketContext};

// The end of the graph, which hands each event to the visitor.
class Sink {
 public:
  explicit Sink(const TraceVisitor& visitor) : visitor_(visitor) {}

  static bt_graph_simple_sink_component_consume_func_status Consume(bt_message_iterator* iterator,
                                                                    void* self) {
    bt_message_array_const messages = nullptr;
    uint64_t count = 0;
    switch (bt_message_iterator_next(iterator, &messages, &count)) {
      case BT_MESSAGE_ITERATOR_NEXT_STATUS_OK:
        break;
      case BT_MESSAGE_ITERATOR_NEXT_STATUS_END:
        return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
      default:
        return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_ERROR;
    }
    Sink& sink = *static_cast<Sink*>(self);
    try {
      for (uint64_t i = 0; i < count; ++i) sink.Take(messages[i]);
    } catch (...) {
      sink.thrown_ = std::current_exception();  // it must not cross C frames
    }
    std::for_each(messages, messages + count, bt_message_put_ref);
    return sink.thrown_ ? BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END
                        : BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK;
  }

  TraceFacts Finish() {
    if (thrown_) std::rethrow_exception(thrown_);
    std::vector<std::string> losses;
    if (lost_events_ > 0) losses.push_back(Count(lost_events_, "event"));
    if (lost_packets_ > 0) losses.push_back(Count(lost_packets_, "packet") + " of events");
    facts_.loss = Join(losses, " and ");
    return facts_;
  }

 private:
  struct Kind {
    size_t index;
    bool timed;
  };

  void Take(const bt_message* message) {
    uint64_t lost = 1;  // where the tracer did not count
    switch (bt_message_get_type(message)) {
      case BT_MESSAGE_TYPE_EVENT:
        TakeEvent(message);
        break;
      case BT_MESSAGE_TYPE_STREAM_BEGINNING:
        Declare(
            bt_stream_borrow_class_const(bt_message_stream_beginning_borrow_stream_const(message)));
        break;
      case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
        lost_events_ += bt_message_discarded_events_get_count(message, &lost) ? lost : 1;
        break;
      case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
        lost_packets_ += bt_message_discarded_packets_get_count(message, &lost) ? lost : 1;
        break;
      default:
        break;
    }
  }

  void Declare(const bt_stream_class* stream) {
    const bt_clock_class* clock = bt_stream_class_borrow_default_clock_class_const(stream);
    const bool timed = clock != nullptr;
    if (timed) facts_.tick = std::max(facts_.tick, 1e9 / bt_clock_class_get_frequency(clock));
    for (uint64_t i = 0; i < bt_stream_class_get_event_class_count(stream); ++i) {
      const bt_event_class* type = bt_stream_class_borrow_event_class_by_index_const(stream, i);
      if (!kinds_.emplace(type, Kind{kinds_.size(), timed}).second) continue;
      const char* name = bt_event_class_get_name(type);
      visitor_.declare(name != nullptr ? name : "");
    }
  }

  void TakeEvent(const bt_message* message) {
    TraceEvent event{.source = bt_message_event_borrow_event_const(message)};
    const Kind kind = kinds_.at(bt_event_borrow_class_const(event.source));
    event.kind = kind.index;
    if (kind.timed) {
      event.time = TimeOf(bt_message_event_borrow_default_clock_snapshot_const(message));
      if (!facts_.first_time) facts_.first_time = event.time;
      facts_.last_time = event.time;
    }
    ++facts_.events;
    visitor_.event(event);
  }

  // Times are converted through the clock's origin, so that traces with different clocks line up.
  int64_t TimeOf(const bt_clock_snapshot* snapshot) {
    int64_t time = 0;
    if (bt_clock_snapshot_get_ns_from_origin(snapshot, &time) != 0) {
      bt_current_thread_clear_error();
      throw Error("an event's time is out of range");
    }
    if (!facts_.first_time) {
      const bt_clock_class* clock = bt_clock_snapshot_borrow_clock_class_const(snapshot);
      bt_clock_class_cycles_to_ns_from_origin(clock, 0, &clock_zero_);
      if (bt_clock_class_origin_is_unix_epoch(clock)) facts_.started = time / 1e9;
    }
    return time - clock_zero_;
  }

  const TraceVisitor& visitor_;
  std::unordered_map<const bt_event_class*, Kind> kinds_;
  int64_t clock_zero_ = 0;
  uint64_t lost_events_ = 0;
  uint64_t lost_packets_ = 0;
  TraceFacts facts_;
  std::exception_ptr thrown_;
};

// Looking for one plugin loads them all, so this is done only once.
Plugins LoadPlugins() {
  const bt_plugin_set* plugins = nullptr;
  if (bt_plugin_find_all(BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugins) != 0) {
    bt_current_thread_clear_error();
  }
  return Plugins(plugins);
}

const bt_plugin* FindPlugin(const Plugins& plugins, std::string_view name) {
  for (uint64_t i = 0; plugins && i < bt_plugin_set_get_plugin_count(plugins.get()); ++i) {
    const bt_plugin* plugin = bt_plugin_set_borrow_plugin_by_index_const(plugins.get(), i);
    if (bt_plugin_get_name(plugin) == name) return plugin;
  }
  throw Error("libbabeltrace2's plugin '{}' is not installed", name);
}

// libbabeltrace2 2.0 loops for ever on a packet of metadata that is cut short.
void CheckMetadata(const std::string& path) {
  constexpr size_t kContentBitsAt = 24;
  constexpr size_t kPacketBitsAt = 28;
  constexpr size_t kHeaderBytes = 37;
  const std::string whole = ReadFile(path);
  const bool big_endian = whole.starts_with("\x75\xd1\x1d\x57");
  if (!big_endian && !whole.starts_with("\x57\x1d\xd1\x75")) return;  // plain text

  for (std::string_view rest = whole; !rest.empty();) {
    const auto bytes_at = [&](size_t offset) {
      size_t bits = 0;
      for (size_t i = 0; i < 4 && rest.size() >= kHeaderBytes; ++i) {
        bits = bits << 8 | static_cast<uint8_t>(rest[offset + (big_endian ? i : 3 - i)]);
      }
      return bits / 8;
    };
    const size_t content = bytes_at(kContentBitsAt);
    const size_t packet = bytes_at(kPacketBitsAt);
    if (content < kHeaderBytes || content > packet || packet > rest.size()) {
      throw Error("{}: byte {}: this packet is damaged or cut", path, whole.size() - rest.size());
    }
    rest.remove_prefix(packet);
  }
}

std::vector<std::string> FindTraces(const std::string& directory) {
  namespace fs = std::filesystem;
  if (!IsDirectory(directory)) {
    throw Error("{}: {}; a CTF trace is a directory with a file named 'metadata'", directory,
                FileExists(directory) ? "not a directory" : "no such directory");
  }
  std::vector<std::string> traces;
  std::error_code failure;
  for (fs::recursive_directory_iterator entry(directory, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    if (entry->path().filename() == "metadata" && entry->is_regular_file(failure)) {
      CheckMetadata(entry->path());
      traces.push_back(entry->path().parent_path());
    }
  }
  if (failure) throw Error("{}: {}", directory, failure.message());
  if (traces.empty()) throw Error("{}: no CTF trace here: no file is named 'metadata'", directory);
  std::sort(traces.begin(), traces.end());
  return traces;
}

// The chunks of a rotated trace share a name, and must be read by one source.
std::string GroupOf(const bt_component_class_source* source, const std::string& trace) {
  const Value parameters(bt_value_map_create());
  bt_value_map_insert_string_entry(parameters.get(), "type", "directory");
  bt_value_map_insert_string_entry(parameters.get(), "input", trace.c_str());
  const Owned<bt_query_executor, bt_query_executor_put_ref> query(
      bt_query_executor_create(bt_component_class_source_as_component_class_const(source),
                               "babeltrace.support-info", parameters.get()));
  const bt_value* answer = nullptr;
  if (bt_query_executor_query(query.get(), &answer) != 0) throw LibraryError(trace);
  const Owned<const bt_value, bt_value_put_ref> owner(answer);
  const bt_value* group =
      bt_value_is_map(answer) ? bt_value_map_borrow_entry_value_const(answer, "group") : nullptr;
  return group != nullptr && bt_value_is_string(group) ? bt_value_string_get(group) : trace;
}

// The parameters of each source, by its name.
std::map<std::string, Value> Sources(const bt_component_class_source* source,
                                     const std::vector<std::string>& traces) {
  std::map<std::string, Value> sources;
  for (const std::string& trace : traces) {
    Value& parameters = sources[traces.size() == 1 ? "trace" : GroupOf(source, trace)];
    if (!parameters) {
      parameters.reset(bt_value_map_create());
      bt_value_map_insert_empty_array_entry(parameters.get(), "inputs", nullptr);
    }
    bt_value_array_append_string_element(
        bt_value_map_borrow_entry_value(parameters.get(), "inputs"), trace.c_str());
  }
  return sources;
}

}  // namespace

bool TraceEvent::Get(const std::string& field, std::vector<FieldValue>& values) const {
  values.clear();
  for (const auto scope : kScopes) {
    if (const bt_field* found = Member(scope(source), field)) {
      AppendValues(found, values);
      return true;
    }
  }
  return false;
}

std::vector<std::string> TraceEvent::FieldNames() const {
  std::vector<std::string> names;
  for (const auto scope : kScopes) AppendNames(scope(source), "", names);
  return names;
}

int64_t TraceEvent::Pid() const {
  const bt_field* context = bt_event_borrow_common_context_field_const(source);
  for (const char* name : {"vpid", "pid"}) {
    const bt_field* pid = Member(context, name);
    if (pid != nullptr && bt_field_get_class_type(pid) == BT_FIELD_CLASS_TYPE_SIGNED_INTEGER) {
      return bt_field_integer_signed_get_value(pid);
    }
  }
  // With a buffer for each process, LTTng writes a trace for each.
  const bt_value* pid = bt_trace_borrow_environment_entry_value_by_name_const(
      bt_stream_borrow_trace_const(bt_event_borrow_stream_const(source)), "vpid");
  return pid != nullptr && bt_value_is_signed_integer(pid) ? bt_value_integer_signed_get(pid) : 0;
}

TraceFacts ReadTrace(const std::string& directory, const TraceVisitor& visitor) {
  const std::vector<std::string> traces = FindTraces(directory);
  const auto check = [&](int status) {
    if (status != 0) throw LibraryError(directory);
  };
  const Plugins plugins = LoadPlugins();
  const bt_plugin* ctf = FindPlugin(plugins, "ctf");
  const bt_plugin* utils = FindPlugin(plugins, "utils");
  const auto* reader = bt_plugin_borrow_source_component_class_by_name_const(ctf, "fs");
  Sink sink(visitor);
  const Owned<bt_graph, bt_graph_put_ref> graph(bt_graph_create(0));

  const bt_component_filter* muxer = nullptr;
  check(bt_graph_add_filter_component(
      graph.get(), bt_plugin_borrow_filter_component_class_by_name_const(utils, "muxer"), "muxer",
      nullptr, BT_LOGGING_LEVEL_NONE, &muxer));
  uint64_t streams = 0;
  for (const auto& [name, parameters] : Sources(reader, traces)) {
    const bt_component_source* source = nullptr;
    check(bt_graph_add_source_component(graph.get(), reader, name.c_str(), parameters.get(),
                                        BT_LOGGING_LEVEL_NONE, &source));
    for (uint64_t i = 0; i < bt_component_source_get_output_port_count(source); ++i) {
      check(bt_graph_connect_ports(
          graph.get(), bt_component_source_borrow_output_port_by_index_const(source, i),
          bt_component_filter_borrow_input_port_by_index_const(muxer, streams++), nullptr));
    }
  }
  const bt_component_sink* end = nullptr;
  check(bt_graph_add_simple_sink_component(graph.get(), "sink", nullptr, Sink::Consume, nullptr,
                                           &sink, &end));
  check(bt_graph_connect_ports(
      graph.get(), bt_component_filter_borrow_output_port_by_index_const(muxer, 0),
      bt_component_sink_borrow_input_port_by_index_const(end, 0), nullptr));
  check(bt_graph_run(graph.get()));
  return sink.Finish();
}

}  // namespace perfstream
