perfstream_library(explain USES profile baseline/stream)
