perfstream_library(formats/plain USES formats/common json)
perfstream_data(result.schema.json)
