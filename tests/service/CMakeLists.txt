dexmill_test(service USES dexmill_server dexmill_fixtures)
target_compile_definitions(service_test PRIVATE DEXMILL_BINARY="$<TARGET_FILE:dexmill>")
add_dependencies(service_test dexmill)
