// The layout of the events in tracepoints.h. LTTng reads this file several times over.
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER perfstream
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "scenario/tracepoint_provider.h"

#if !defined(PERFSTREAM_TRACEPOINT_PROVIDER) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define PERFSTREAM_TRACEPOINT_PROVIDER

#include <lttng/tracepoint.h>

// clang-format off
#define PERFSTREAM_INPUT_EVENT(name)                                                    \
  LTTNG_UST_TRACEPOINT_EVENT(perfstream, name,                                          \
    LTTNG_UST_TP_ARGS(int64_t, number, const char*, kind, int, code, int, pressed),     \
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int64_t, index, number)                 \
                        lttng_ust_field_string(kind, kind)                              \
                        lttng_ust_field_integer(int, code, code)                        \
                        lttng_ust_field_integer(int, pressed, pressed)))

#define PERFSTREAM_FRAME_EVENT(name)                                                    \
  LTTNG_UST_TRACEPOINT_EVENT(perfstream, name,                                          \
    LTTNG_UST_TP_ARGS(int64_t, frame),                                                  \
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int64_t, frame, frame)))
// clang-format on

PERFSTREAM_INPUT_EVENT(input_sent)
PERFSTREAM_INPUT_EVENT(input_received)
PERFSTREAM_FRAME_EVENT(frame_began)
PERFSTREAM_FRAME_EVENT(frame_committed)
PERFSTREAM_FRAME_EVENT(frame_done)

#endif

#include <lttng/tracepoint-event.h>
