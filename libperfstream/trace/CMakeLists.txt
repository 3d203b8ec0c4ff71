perfstream_library(trace USES model config NEEDS babeltrace2)
