perfstream_library(http USES base NEEDS libcurl)
