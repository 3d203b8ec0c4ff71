perfstream_library(stats USES base)
