perfstream_library(forge USES render ci json process http)
