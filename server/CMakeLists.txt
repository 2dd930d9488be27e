dexmill_layer(server USES scheduler api storage)

# Not through its CMake package, which also wants the parts that serve and push.
find_library(PROMETHEUS_CORE prometheus-cpp-core REQUIRED)
target_link_libraries(dexmill_server PRIVATE ${PROMETHEUS_CORE})
