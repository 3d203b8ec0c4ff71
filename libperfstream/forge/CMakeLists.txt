perfstream_library(forge USES report formats process http)
