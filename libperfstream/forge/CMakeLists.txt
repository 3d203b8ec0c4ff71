perfstream_library(forge USES report json process ci http)
