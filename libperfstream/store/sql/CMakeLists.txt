perfstream_library(store/sql USES store/common formats/plain)
