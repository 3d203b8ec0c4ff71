perfstream_library(baseline/stream USES gate process)
