#include "scenario/tracepoints.h"

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "scenario/tracepoint_provider.h"

namespace perfstream {
namespace {

const char* KindOf(const InputEvent& event) {
  return kInputKindNames[static_cast<int>(event.kind)];
}

}  // namespace

void TraceInputSent(const InputEvent& event) {
  lttng_ust_tracepoint(perfstream, input_sent, event.index, KindOf(event), event.code,
                       event.pressed);
}

void TraceInputReceived(const InputEvent& event) {
  lttng_ust_tracepoint(perfstream, input_received, event.index, KindOf(event), event.code,
                       event.pressed);
}

void TraceFrameBegan(int64_t frame) { lttng_ust_tracepoint(perfstream, frame_began, frame); }

void TraceFrameCommitted(int64_t frame) {
  lttng_ust_tracepoint(perfstream, frame_committed, frame);
}

void TraceFrameDone(int64_t frame) { lttng_ust_tracepoint(perfstream, frame_done, frame); }

}  // namespace perfstream
