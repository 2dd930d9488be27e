# dexmill_layer(NAME [USES layer...]) makes the library dexmill_NAME from the current folder.
# Its include path shows only its own folder and the layers it uses, so an include that points
# the wrong way does not compile.
function(dexmill_layer name)
  cmake_parse_arguments(LAYER "" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(dexmill_${name} STATIC ${sources})

  set(visible ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${visible})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${visible}/${name} SYMBOLIC)
  target_include_directories(dexmill_${name} PUBLIC ${visible})

  list(TRANSFORM LAYER_USES PREPEND dexmill_)
  target_link_libraries(dexmill_${name} PUBLIC ${LAYER_USES})
endfunction()
