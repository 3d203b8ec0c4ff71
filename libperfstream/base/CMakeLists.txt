find_package(fmt REQUIRED)
perfstream_library(base STATIC libutf8proc uchardet absl_time absl_strings)
target_link_libraries(perfstream_base PUBLIC fmt::fmt)
