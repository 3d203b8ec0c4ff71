perfstream_library(scenario USES process sampler trace
                   NEEDS wayland-client wayland-protocols wayland-scanner lttng-ust x11 xtst libevdev)
if(NOT TARGET perfstream_scenario)
  return()
endif()
perfstream_data(compositors)

pkg_get_variable(scanner wayland-scanner wayland_scanner)
pkg_get_variable(protocols wayland-protocols pkgdatadir)
set(protocol ${protocols}/stable/xdg-shell/xdg-shell.xml)
set(generated ${PROJECT_BINARY_DIR}/generated/wayland)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/xdg-shell.h ${generated}/xdg-shell.c
  COMMAND ${scanner} client-header ${protocol} ${generated}/xdg-shell.h
  COMMAND ${scanner} private-code ${protocol} ${generated}/xdg-shell.c
  DEPENDS ${protocol})
target_sources(perfstream_scenario PRIVATE ${generated}/xdg-shell.c ${generated}/xdg-shell.h)
target_include_directories(perfstream_scenario SYSTEM PRIVATE ${generated})

# A process of its own, because LTTng traces only those that start after its daemon.
add_executable(perfstream-injector injector/main.cpp injector/devices.cpp)
target_link_libraries(perfstream-injector PRIVATE
                      perfstream_scenario PkgConfig::x11 PkgConfig::xtst PkgConfig::libevdev)
set_target_properties(perfstream-injector PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/perfstream)
install(TARGETS perfstream-injector DESTINATION libexec/perfstream COMPONENT scenario)
