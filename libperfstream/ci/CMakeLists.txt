perfstream_library(ci USES process model json)
