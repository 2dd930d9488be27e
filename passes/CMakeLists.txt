dexmill_layer(passes USES ir)

pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
find_package(Boost 1.81 REQUIRED)
target_link_libraries(dexmill_passes PRIVATE PkgConfig::XXHASH Boost::headers)
