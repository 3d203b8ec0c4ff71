perfstream_library(json USES base NEEDS simdjson)
