dexmill_layer(ir USES formats)
