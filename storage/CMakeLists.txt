# Static, with its compressors: loading the shared RocksDB costs every run over 2 ms.
dexmill_layer(storage USES support)
foreach(library rocksdb snappy z bz2 lz4 zstd)
  find_library(STATIC_${library} lib${library}.a REQUIRED)
  target_link_libraries(dexmill_storage PRIVATE ${STATIC_${library}})
endforeach()

find_package(OpenSSL REQUIRED)
target_link_libraries(dexmill_storage PRIVATE OpenSSL::Crypto)
