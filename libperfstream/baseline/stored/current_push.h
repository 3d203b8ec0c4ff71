// The stored results of a pull request's current push, for the job that judges several bots' work.
//
// The store knows only what was recorded, and a run that breaks records nothing. Its newest push
// may therefore be an old one, and a bot may be silently absent. So the CI job or the checkout is
// asked which push is current, and the bots are compared with those that ran before.
//
// A checkout counts only if it is evidently of this request. Taking any HEAD for the current push
// was rejected, since people also look at a request from the main branch or from another project.
#pragma once

#include <string>

#include "base/doubt.h"
#include "store/common/store.h"

namespace perfstream {

// `query` asks for the newest push of request `number`. If the current push was never measured,
// this visits the newest that was, and then throws.
void ReadCurrentPush(Store& store, const std::string& number, HistoryQuery query, Doubts& doubts,
                     const ResultVisitor& visit);

}  // namespace perfstream
