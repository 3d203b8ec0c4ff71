perfstream_library(json USES base)
