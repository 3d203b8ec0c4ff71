perfstream_library(history USES gate)
