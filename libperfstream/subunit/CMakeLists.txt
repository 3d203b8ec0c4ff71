perfstream_library(subunit USES base LINKS PkgConfig::libdeflate)
# Every result passes through here, and the further inlining pays.
target_compile_options(perfstream_subunit PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O3>)
