# find_package(perfstream [COMPONENTS report results scenario]). See perfstream-api(3).
include(${CMAKE_CURRENT_LIST_DIR}/perfstream-targets.cmake)

foreach(perfstream_part IN LISTS perfstream_FIND_COMPONENTS)
  if(TARGET perfstream::${perfstream_part})
    set(perfstream_${perfstream_part}_FOUND TRUE)
  elseif(perfstream_FIND_REQUIRED_${perfstream_part})
    set(perfstream_FOUND FALSE)
    set(perfstream_NOT_FOUND_MESSAGE "this perfstream has no component '${perfstream_part}'")
  endif()
endforeach()
