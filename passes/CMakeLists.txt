dexmill_layer(passes USES ir)
