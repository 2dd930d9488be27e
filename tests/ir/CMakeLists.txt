file(GLOB runner CONFIGURE_DEPENDS runner/*.cpp)
add_library(dexmill_text_tests STATIC ${runner})
target_compile_definitions(dexmill_text_tests PRIVATE WORLD="${CMAKE_CURRENT_SOURCE_DIR}/runner/world.smali")
target_compile_options(dexmill_text_tests PRIVATE -O0)
target_link_libraries(dexmill_text_tests PUBLIC dexmill_passes dexmill_fixtures GTest::gtest)

dexmill_test(ir USES dexmill_text_tests)
