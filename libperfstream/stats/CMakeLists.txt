perfstream_library(stats USES base)

if(PERFSTREAM_TESTS)
  perfstream_executable(simulate_looks ${PROJECT_SOURCE_DIR}/tests/bench/simulate_looks.cpp)
endif()
