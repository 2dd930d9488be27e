find_package(TBB REQUIRED)

dexmill_layer(scheduler USES api storage passes)
target_link_libraries(dexmill_scheduler PRIVATE TBB::tbb)
