set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED COMPONENTS program_options)
perfstream_library(cli USES render baseline/stream formats/detect process LINKS Boost::program_options)
set_source_files_properties(command_line.cpp PROPERTIES
                            COMPILE_DEFINITIONS PERFSTREAM_VERSION="${PROJECT_VERSION}")
