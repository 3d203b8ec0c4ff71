perfstream_library(render USES history json store/common)
