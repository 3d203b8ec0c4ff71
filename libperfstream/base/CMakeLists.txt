find_package(fmt REQUIRED)
perfstream_library(base)
target_link_libraries(perfstream_base PUBLIC fmt::fmt)
