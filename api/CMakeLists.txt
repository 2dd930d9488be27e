find_package(Boost 1.81 REQUIRED COMPONENTS json url)
find_package(OpenSSL REQUIRED)

dexmill_layer(api USES storage)
target_link_libraries(dexmill_api PUBLIC Boost::json Boost::url OpenSSL::SSL)
