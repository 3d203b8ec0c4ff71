perfstream_library(process USES base)
