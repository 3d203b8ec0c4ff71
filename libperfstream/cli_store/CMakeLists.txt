perfstream_library(cli_store USES cli store/common)
