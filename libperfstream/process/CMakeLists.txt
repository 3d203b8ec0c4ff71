perfstream_library(process USES model formats)
