perfstream_library(formats/common USES model NEEDS pugixml)
