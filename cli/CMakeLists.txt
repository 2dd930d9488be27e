dexmill_layer(cli USES server scheduler api storage passes)

add_executable(dexmill main.cpp)
target_compile_definitions(dexmill PRIVATE DEXMILL_VERSION="${PROJECT_VERSION}")
target_link_libraries(dexmill PRIVATE dexmill_cli)
set_target_properties(dexmill PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
