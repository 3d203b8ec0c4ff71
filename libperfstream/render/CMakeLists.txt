perfstream_library(render USES history json formats/plain)
