# Each folder may use only those before it.
foreach(folder base subunit model stats config gate render report v1 formats process cli
               http store trace harness scenario web forge api)
  file(GLOB present CONFIGURE_DEPENDS ${folder}/CMakeLists.txt)
  if(present)
    add_subdirectory(${folder})
  endif()
endforeach()
