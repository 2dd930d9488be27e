dexmill_layer(ir USES formats)
# Its loops over registers and positions gain from being vectorized.
target_compile_options(dexmill_ir PRIVATE $<$<CONFIG:Release>:-O3>)
