perfstream_library(policy USES model stats config)
