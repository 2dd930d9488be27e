dexmill_layer(server USES scheduler api storage)

# Not through its CMake package, which also wants the parts that serve and push.
find_library(PROMETHEUS_CORE prometheus-cpp-core REQUIRED)
target_link_libraries(dexmill_server PRIVATE ${PROMETHEUS_CORE})

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
file(GLOB dashboard CONFIGURE_DEPENDS dashboard/*)
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
find_file(D3_HIERARCHY_JS d3-hierarchy.min.js PATHS /usr/share/nodejs/d3-hierarchy/dist REQUIRED)
dexmill_embed(dexmill_server server/dashboard_files.h dexmill::server::dashboard_files
              ${dashboard} ${CHART_JS} ${D3_HIERARCHY_JS})
dexmill_embed(dexmill_server server/openapi.h dexmill::server::openapi_files
              ${CMAKE_CURRENT_SOURCE_DIR}/openapi_source.json)
