dexmill_layer(formats USES support)

pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
target_link_libraries(dexmill_formats PRIVATE PkgConfig::DEFLATE)
