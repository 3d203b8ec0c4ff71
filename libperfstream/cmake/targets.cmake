# The kinds of target in this tree: a folder of libperfstream, a program, and data.

# perfstream_library(FOLDER [USES folder...] [LINKS library...] [NEEDS pkg-config-module...]
#                    [STATIC pkg-config-module...])
#
# Builds the current folder's sources as perfstream_FOLDER, with _ for /. It sees the headers of the
# folders that it USES and no others. If a folder, or a module that it NEEDS, is absent, so is the
# target. STATIC modules are required.
function(perfstream_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS;NEEDS;STATIC")
  list(FIND PERFSTREAM_FOLDERS ${folder} own_row)
  foreach(used IN LISTS arg_USES)
    list(FIND PERFSTREAM_FOLDERS ${used} row)
    if(row EQUAL -1 OR (own_row GREATER -1 AND row GREATER own_row))
      message(FATAL_ERROR "${folder} may not use ${used}: see libperfstream/CMakeLists.txt")
    endif()
  endforeach()
  list(TRANSFORM arg_USES PREPEND perfstream_)
  list(TRANSFORM arg_USES REPLACE "/" "_")
  string(REPLACE "/" "_" target perfstream_${folder})
  foreach(module IN LISTS arg_NEEDS)
    pkg_check_modules(${module} QUIET IMPORTED_TARGET GLOBAL ${module})
    list(APPEND arg_LINKS PkgConfig::${module})
  endforeach()
  foreach(needed IN LISTS arg_USES arg_LINKS)
    if(needed MATCHES "^(perfstream_|PkgConfig::)" AND NOT TARGET ${needed})
      message(STATUS "Leaving out libperfstream/${folder}: ${needed} is missing")
      return()
    endif()
  endforeach()

  set(layer ${PROJECT_BINARY_DIR}/layers/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${layer}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${layer}/${folder} SYMBOLIC)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${target} STATIC ${sources})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${layer}>)
  target_link_libraries(${target} PUBLIC ${arg_USES} PRIVATE ${arg_LINKS})
  if(arg_STATIC)
    perfstream_link_archives(${target} ${arg_STATIC})
  endif()
endfunction()

# Loading shared libraries is most of a filter's start-up, so programs take these modules' static
# archives where there are any. Our own shared libraries cannot: the archives are not built for that.
function(perfstream_link_archives target)
  pkg_check_modules(${target}_modules REQUIRED ${ARGN})
  target_include_directories(${target} SYSTEM PRIVATE ${${target}_modules_INCLUDE_DIRS})
  set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
  foreach(shared IN LISTS ${target}_modules_LINK_LIBRARIES)
    cmake_path(REPLACE_EXTENSION shared LAST_ONLY .a OUTPUT_VARIABLE archive)
    if(NOT EXISTS ${archive})
      set(archive ${shared})
    endif()
    target_link_libraries(${target} PRIVATE "$<IF:${is_program},${archive},${shared}>")
  endforeach()
endfunction()

# Compiles NAME.proto of the current folder into a library, which alone sees NAME.pb.h.
function(perfstream_protobuf target name)
  find_program(PROTOC protoc REQUIRED)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated})
  add_custom_command(
    OUTPUT ${generated}/${name}.pb.cc ${generated}/${name}.pb.h
    COMMAND ${PROTOC} --cpp_out=${generated} -I${CMAKE_CURRENT_SOURCE_DIR} ${name}.proto
    DEPENDS ${name}.proto)
  set_source_files_properties(${generated}/${name}.pb.cc PROPERTIES COMPILE_OPTIONS -w)
  target_sources(${target} PRIVATE ${generated}/${name}.pb.cc)
  target_include_directories(${target} SYSTEM PRIVATE ${generated})
endfunction()

# perfstream_executable(NAME SOURCE...)
#
# Links the folders whose headers the sources include. If one is absent, so is the target.
function(perfstream_executable name)
  set(used)
  list(JOIN PERFSTREAM_FOLDERS "|" folders)
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} includes REGEX "^#include \"(${folders}|generator)/")
    list(TRANSFORM includes REPLACE "^#include \"(${folders}|generator)/.*" "perfstream_\\1")
    list(TRANSFORM includes REPLACE "/" "_")
    list(APPEND used ${includes})
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  list(REMOVE_DUPLICATES used)
  foreach(library IN LISTS used)
    if(NOT TARGET ${library})
      message(STATUS "Leaving out ${name}: ${library} is missing")
      return()
    endif()
  endforeach()
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${used})
endfunction()

# An installed program, named after its one source file.
function(perfstream_program source)
  cmake_path(GET source STEM name)
  perfstream_executable(${name} ${source})
  if(TARGET ${name})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    # By what it needs, so that a bot or a phone can install little.
    get_target_property(used ${name} LINK_LIBRARIES)
    set(component core)
    if(used MATCHES "perfstream_(trace|scenario)")
      set(component scenario)
    elseif(used MATCHES "perfstream_(http|store|baseline_stored|web|forge)")
      set(component history)
    endif()
    install(TARGETS ${name} COMPONENT ${component})
    install(FILES ${PROJECT_SOURCE_DIR}/libperfstream/cli/completion.sh RENAME ${name}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT ${component})
  endif()
endfunction()

# A program in libexec that is static, so that it runs in any container.
function(perfstream_static_helper name)
  add_executable(${name} ${ARGN})
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all -static -s)
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/perfstream)
  install(TARGETS ${name} DESTINATION libexec/perfstream COMPONENT core)
endfunction()

# Makes a file or folder appear in DataDirectory(), in the build tree and when installed.
function(perfstream_data name)
  set(share ${PROJECT_BINARY_DIR}/share/perfstream)
  file(MAKE_DIRECTORY ${share})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${share}/${name} SYMBOLIC)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${name})
    install(DIRECTORY ${name} DESTINATION share/perfstream COMPONENT core USE_SOURCE_PERMISSIONS)
  else()
    install(FILES ${name} DESTINATION share/perfstream COMPONENT core)
  endif()
endfunction()
