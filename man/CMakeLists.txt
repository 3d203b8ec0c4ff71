# NAME.SECTION.md becomes a roff page, where `man -M build/share/man NAME` finds it.
find_program(LOWDOWN lowdown)
if(NOT LOWDOWN)
  message(STATUS "Leaving out the man pages: lowdown is missing")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.md)
foreach(source IN LISTS sources)
  string(REGEX MATCH "([^/]+)\\.([0-9])\\.md$" matched ${source})
  set(folder ${PROJECT_BINARY_DIR}/share/man/man${CMAKE_MATCH_2})
  set(page ${folder}/${CMAKE_MATCH_1}.${CMAKE_MATCH_2})
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(
    OUTPUT ${page}
    COMMAND ${LOWDOWN} -s -Tman --out-no-smarty --parse-no-super -M title=${CMAKE_MATCH_1}
            -M section=${CMAKE_MATCH_2} -M "source=perfstream ${PROJECT_VERSION}" -o ${page} ${source}
    DEPENDS ${source}
    VERBATIM)
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${CMAKE_MATCH_2} COMPONENT core)
  list(APPEND pages ${page})
endforeach()
add_custom_target(manual ALL DEPENDS ${pages})
