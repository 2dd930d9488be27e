find_package(TBB REQUIRED)
find_package(OpenSSL REQUIRED)

dexmill_layer(scheduler USES passes storage api)
target_link_libraries(dexmill_scheduler PRIVATE TBB::tbb OpenSSL::Crypto)
# Cache keys include the program's build id.
target_link_options(dexmill_scheduler INTERFACE LINKER:--build-id=sha1)

# TBB's flow graph casts a task after destroying it.
if(DEXMILL_SANITIZE MATCHES undefined)
  set_source_files_properties(dispatcher.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)
endif()
