perfstream_library(formats USES model config NEEDS re2 pugixml libdeflate)
perfstream_data(presets)
perfstream_data(result.schema.json)
