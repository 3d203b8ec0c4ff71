perfstream_library(baseline/stored USES store/common history process ci)
