perfstream_library(render USES history)
