pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET GLOBAL libdeflate)
perfstream_library(subunit USES base LINKS PkgConfig::libdeflate)
