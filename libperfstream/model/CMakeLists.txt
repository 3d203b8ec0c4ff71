perfstream_library(model USES base subunit STATIC protobuf-lite)
perfstream_protobuf(perfstream_model perfstream)
perfstream_data(perfstream.proto)
# Every result passes through here, and the further inlining pays.
target_compile_options(perfstream_model PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O3>)
