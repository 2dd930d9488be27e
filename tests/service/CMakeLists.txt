dexmill_test(service USES dexmill_cli dexmill_fixtures)
target_compile_definitions(service_test PRIVATE DEXMILL_BINARY="$<TARGET_FILE:dexmill>")
add_dependencies(service_test dexmill)

foreach(seed 1 2)
  add_test(NAME Operation.KillsLoseNothing/${seed}
           COMMAND ${PROJECT_SOURCE_DIR}/bench/service --dexmill $<TARGET_FILE:dexmill>
                   kills --rounds 4 --seed ${seed})
endforeach()
