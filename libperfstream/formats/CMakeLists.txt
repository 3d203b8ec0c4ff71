perfstream_library(formats USES model config NEEDS re2 pugixml libdeflate)
