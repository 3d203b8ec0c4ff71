find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
perfstream_library(config USES base)
target_include_directories(perfstream_config SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
