# A folder of its own, so that only perfstream-v1 loads libsubunit.
perfstream_library(v1 USES model NEEDS libsubunit)
