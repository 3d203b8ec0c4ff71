perfstream_library(formats/log USES formats/common config NEEDS re2)
perfstream_data(presets)
