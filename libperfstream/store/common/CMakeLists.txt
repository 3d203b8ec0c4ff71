perfstream_library(store/common USES formats/common process)
