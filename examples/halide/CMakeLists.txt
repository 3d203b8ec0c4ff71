cmake_minimum_required(VERSION 3.22)
project(halide_example CXX)
include(CTest)

# Debian puts the version in these names.
find_path(HALIDE_INCLUDE Halide.h PATH_SUFFIXES halide14 REQUIRED)
find_library(HALIDE_LIBRARY NAMES Halide Halide14 REQUIRED)

# The header is in this checkout, or under the prefix that the programs were installed to.
find_program(PERFSTREAM perfstream)
get_filename_component(perfstream_bin ${PERFSTREAM} DIRECTORY)
find_path(PERFSTREAM_INCLUDE perfstream/report.h REQUIRED
          HINTS ${PROJECT_SOURCE_DIR}/../../libperfstream/include ${perfstream_bin}/../include)

add_executable(blur blur.cpp)
target_compile_features(blur PRIVATE cxx_std_17)
target_include_directories(blur SYSTEM PRIVATE ${HALIDE_INCLUDE} ${PERFSTREAM_INCLUDE})
target_link_libraries(blur PRIVATE ${HALIDE_LIBRARY})

add_test(NAME blur COMMAND blur)
set_tests_properties(blur PROPERTIES RUN_SERIAL ON)
