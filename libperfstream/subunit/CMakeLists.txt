pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET GLOBAL libdeflate)
perfstream_library(subunit USES base LINKS PkgConfig::libdeflate)
# Every result passes through here, and the further inlining pays.
target_compile_options(perfstream_subunit PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O3>)
