perfstream_library(render USES gate)
