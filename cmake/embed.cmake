# dexmill_embed(TARGET HEADER FUNCTION FILE...) compiles the files into TARGET, and defines FUNCTION,
# which HEADER declares to return a std::map from each file's name to its bytes.
function(dexmill_embed target header function)
  string(MAKE_C_IDENTIFIER ${function} stem)
  foreach(file ${ARGN})
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ${stem}_${name} symbol)
    string(APPEND data
           "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${file}\"\n${symbol}_end: .popsection)\");\n"
           "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "    {\"${name}\", {${symbol}, ${symbol}_end}},\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${stem}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "@header@"
@data@
std::map<std::string_view, std::string_view> @function@() {
  return {
@entries@  };
}
]])
  # With link-time optimization, the labels could end up in another object than their uses.
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARGN}" COMPILE_OPTIONS -fno-lto)
  target_sources(${target} PRIVATE ${source})
endfunction()
