# Writes OUTPUT, a C++ source that holds FILES and defines assets.h's FindAsset.
set(source "#include \"web/assets.h\"\n\nusing namespace std::literals;\n\n")
string(APPEND source "std::string_view perfstream::web::FindAsset(std::string_view name) {\n")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND source "  if (name == \"${name}\") return R\"perfstream(${text})perfstream\"sv;\n")
endforeach()
file(WRITE ${OUTPUT} "${source}  return {};\n}\n")
