// The body of an upload, as subunit or as the well-known JSON.
#pragma once

#include "store/common/upload.h"

namespace perfstream::web {

// The bytes decide, since curl calls whatever it sends a form.
void ReadUpload(std::string body, Upload& upload);

}  // namespace perfstream::web
