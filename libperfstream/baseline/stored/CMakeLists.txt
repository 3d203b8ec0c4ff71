perfstream_library(baseline/stored USES store history process)
