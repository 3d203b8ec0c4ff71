perfstream_library(process USES model json)
