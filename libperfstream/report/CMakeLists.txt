perfstream_library(report USES render profile)
