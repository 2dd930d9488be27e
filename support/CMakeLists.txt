dexmill_layer(support)
target_link_libraries(dexmill_support PUBLIC fmt::fmt)
