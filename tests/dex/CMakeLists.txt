pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
dexmill_test(dex USES dexmill_fixtures PkgConfig::DEFLATE)
