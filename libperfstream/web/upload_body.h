// The body of an upload, as subunit or as the well-known JSON.
#pragma once

#include "store/common/store.h"

namespace perfstream::web {

// The bytes decide, since curl calls whatever it sends a form.
// `check` sees each result first, and may throw.
void ReadUpload(std::string body, const ResultVisitor& check, Upload& upload);

}  // namespace perfstream::web
