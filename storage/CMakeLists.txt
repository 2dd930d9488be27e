pkg_check_modules(ROCKSDB REQUIRED IMPORTED_TARGET rocksdb)

dexmill_layer(storage USES support)
target_link_libraries(dexmill_storage PRIVATE PkgConfig::ROCKSDB)
