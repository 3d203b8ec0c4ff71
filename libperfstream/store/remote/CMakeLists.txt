perfstream_library(store/remote USES store/common http json)
