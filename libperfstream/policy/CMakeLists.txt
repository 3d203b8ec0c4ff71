perfstream_library(policy USES model config)
