find_package(benchmark REQUIRED)

add_executable(stages_bench stages_bench.cpp)
target_link_libraries(stages_bench PRIVATE dexmill_scheduler benchmark::benchmark)

add_executable(fill_history fill_history.cpp)
target_link_libraries(fill_history PRIVATE dexmill_storage)
