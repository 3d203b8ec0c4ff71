find_package(fmt REQUIRED)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET GLOBAL libdeflate)
perfstream_library(base LINKS PkgConfig::libdeflate STATIC libutf8proc uchardet absl_time absl_strings)
target_link_libraries(perfstream_base PUBLIC fmt::fmt)
