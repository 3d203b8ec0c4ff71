// Turns results into rows.
#pragma once

#include "store/sql/connection.h"

namespace perfstream::sql {

// Within a transaction for writing.
Recorded RecordUpload(Connection& db, Upload& upload);

// Deletes those of the runs that `condition` selects which have no results.
void DropEmptyRuns(Connection& db, const std::string& condition);

}  // namespace perfstream::sql
