perfstream_library(gate USES policy stats)
