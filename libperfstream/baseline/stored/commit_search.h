// Which stored commits come before a candidate, on its machine and in its repository.
//
// The checkout knows best: the commits are the first-parent ancestors of the merge base. Without a
// checkout, or with --against latest, they are the target branch's latest in the store's order, but
// never any that came after the candidate. The candidate's own commit is set aside, or running a
// failed job again would pass it.
//
// Results under another `repository` label serve only on evidence that it is the same project: the
// policy says so, or they include a commit that the candidate descends from. That keeps the history
// of a fork or a renamed repository. Going by similar names was rejected, since two owners'
// projects of one name are often unrelated. Such results, and those without the label, yield to the
// candidate's own from the moment that it has any, because a fork goes its own way.
#pragma once

#include "base/doubt.h"
#include "baseline/stored/stored_history.h"

namespace perfstream {

enum class Against { kBase, kLatest };

// Throws if a shallow clone hides the base.
StoredHistory FindEarlierCommits(Store& store, const Candidate& candidate, const Policy& policy,
                                 Against against, Doubts& doubts);

}  // namespace perfstream
