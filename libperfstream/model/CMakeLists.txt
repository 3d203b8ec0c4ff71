find_program(PROTOC protoc REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/perfstream.pb.cc ${generated}/perfstream.pb.h
  COMMAND ${PROTOC} --cpp_out=${generated} -I${CMAKE_CURRENT_SOURCE_DIR} perfstream.proto
  DEPENDS perfstream.proto)
set_source_files_properties(${generated}/perfstream.pb.cc PROPERTIES COMPILE_OPTIONS -w)

perfstream_library(model USES base subunit STATIC protobuf-lite)
target_sources(perfstream_model PRIVATE ${generated}/perfstream.pb.cc)
target_include_directories(perfstream_model SYSTEM PRIVATE ${generated})
perfstream_data(perfstream.proto)
# Every result passes through here, and the further inlining pays.
target_compile_options(perfstream_model PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O3>)
