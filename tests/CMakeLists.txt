# Each folder's *_test.cpp make one program, FOLDER_tests. The test_*.py files run under pytest.
find_package(GTest)
if(NOT GTest_FOUND)
  message(STATUS "Leaving out the unit tests: GoogleTest is missing")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM sources REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
add_custom_target(unit_tests)
foreach(folder IN LISTS folders)
  file(GLOB sources ${folder}/*_test.cpp)
  perfstream_executable(${folder}_tests ${sources})
  if(TARGET ${folder}_tests)
    target_link_libraries(${folder}_tests PRIVATE GTest::gtest_main)
    # Optimising the tests themselves would triple their time to compile.
    target_compile_options(${folder}_tests PRIVATE -O0)
    add_test(NAME ${folder} COMMAND ${folder}_tests WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    add_dependencies(unit_tests ${folder}_tests)
  endif()
endforeach()

add_subdirectory(fuzz)
