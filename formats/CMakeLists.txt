dexmill_layer(formats USES support)

pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
target_link_libraries(dexmill_formats PRIVATE PkgConfig::DEFLATE)

find_package(Boost 1.81 REQUIRED COMPONENTS json)
find_package(OpenSSL REQUIRED)
target_link_libraries(dexmill_formats PRIVATE Boost::json OpenSSL::Crypto)
