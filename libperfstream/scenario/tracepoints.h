// The LTTng events of the provider "perfstream". See perfstream-client(1).
#pragma once

#include <cstdint>

#include "scenario/input_event.h"

namespace perfstream {

void TraceInputSent(const InputEvent& event);
void TraceInputReceived(const InputEvent& event);
void TraceFrameBegan(int64_t frame);
void TraceFrameCommitted(int64_t frame);
void TraceFrameDone(int64_t frame);

}  // namespace perfstream
