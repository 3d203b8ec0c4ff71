add_subdirectory(generator)
perfstream_library(harness USES baseline/stream ci config)

# Static, so that it runs in any container and adds next to nothing to a command's peak memory.
add_executable(perfstream-stopwatch stopwatch/main.cpp stopwatch/activity.cpp)
target_compile_options(perfstream-stopwatch PRIVATE -fno-sanitize=all)
target_link_options(perfstream-stopwatch PRIVATE -fno-sanitize=all -static -s)
set_target_properties(perfstream-stopwatch PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/perfstream)
install(TARGETS perfstream-stopwatch DESTINATION libexec/perfstream COMPONENT core)
add_dependencies(perfstream_harness perfstream-stopwatch)
