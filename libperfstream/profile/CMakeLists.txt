perfstream_library(profile USES json model STATIC protobuf-lite)
perfstream_protobuf(perfstream_profile pprof)
