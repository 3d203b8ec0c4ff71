perfstream_library(render USES history baseline/stream json formats/plain store/common)
