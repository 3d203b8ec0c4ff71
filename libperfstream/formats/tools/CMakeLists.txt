perfstream_library(formats/tools USES formats/log formats/plain)
