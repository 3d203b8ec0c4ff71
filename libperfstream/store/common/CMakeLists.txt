perfstream_library(store/common USES model process)
