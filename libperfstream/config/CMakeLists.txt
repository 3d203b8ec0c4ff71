pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET GLOBAL tomlplusplus)
perfstream_library(config USES base LINKS PkgConfig::tomlplusplus)
