# The installed API: perfstream::report, ::results and, where it can be built, ::scenario.
# The libraries are shared, so that they hide the private code and bring their own dependencies.
include(CMakePackageConfigHelpers)

set(headers ${PROJECT_SOURCE_DIR}/libperfstream/include)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/perfstream)
file(RELATIVE_PATH library_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_library ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_headers ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

function(install_part part description requires libraries)
  set_target_properties(perfstream-api-${part} PROPERTIES EXPORT_NAME ${part})
  target_include_directories(perfstream-api-${part} INTERFACE $<BUILD_INTERFACE:${headers}>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  add_library(perfstream::${part} ALIAS perfstream-api-${part})
  install(TARGETS perfstream-api-${part} EXPORT perfstream COMPONENT dev)
  install(FILES ${headers}/perfstream/${part}.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/perfstream
          COMPONENT dev)
  configure_file(perfstream.pc.in perfstream-${part}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/perfstream-${part}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT dev)
endfunction()

function(shared_part part uses description requires)
  set(target perfstream-api-${part})
  add_library(${target} SHARED ${part}.cpp)
  set_target_properties(${target} PROPERTIES
                        OUTPUT_NAME perfstream-${part}
                        VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}
                        CXX_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${prefix_to_library})
  target_link_libraries(${target} PRIVATE perfstream_api_convert perfstream_${uses})
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  target_compile_features(${target} INTERFACE cxx_std_17)
  install_part(${part} "${description}" "${requires}" "-L\${pcfiledir}/.. -lperfstream-${part}")
endfunction()

add_library(perfstream-api-report INTERFACE)
install_part(report "Report a measurement from a test, with one header" "" "")

add_library(perfstream_api_convert STATIC convert.cpp)
target_include_directories(perfstream_api_convert PUBLIC ${headers})
target_link_libraries(perfstream_api_convert PUBLIC perfstream_model)
shared_part(results model "Read and write perfstream's results" "")

if(TARGET perfstream_scenario)
  shared_part(scenario scenario "Run servers, clients and input, with a trace" perfstream-results)
  target_link_libraries(perfstream-api-scenario INTERFACE perfstream-api-results
                        PRIVATE ${CMAKE_DL_LIBS})
  target_compile_definitions(perfstream-api-scenario PRIVATE
                             PERFSTREAM_LIBRARY_TO_PREFIX="${library_to_prefix}")
  add_dependencies(perfstream-api-scenario perfstream-injector)

  # Built here too, so that it is checked like the rest.
  if(PERFSTREAM_TESTS)
    add_executable(custom-client ${PROJECT_SOURCE_DIR}/examples/mir/custom-client/main.cpp)
    target_link_libraries(custom-client PRIVATE perfstream::scenario)
  endif()
endif()

# For those who ask pkg-config for the project by its name.
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/perfstream-results.pc RENAME perfstream.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT dev)
install(EXPORT perfstream NAMESPACE perfstream:: FILE perfstream-targets.cmake
        DESTINATION ${package} COMPONENT dev)
write_basic_package_version_file(perfstream-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES perfstream-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/perfstream-config-version.cmake
        DESTINATION ${package} COMPONENT dev)
