perfstream_library(gate USES model stats config)
