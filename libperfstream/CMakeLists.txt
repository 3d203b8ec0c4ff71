# Each folder may use only those before it.
foreach(folder base subunit model stats config gate render report v1 formats process cli
               http store trace harness scenario web forge api)
  add_subdirectory(${folder})
endforeach()
