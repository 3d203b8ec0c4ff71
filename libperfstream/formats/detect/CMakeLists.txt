perfstream_library(formats/detect USES formats/tools config process)
