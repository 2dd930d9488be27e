dexmill_layer(server USES scheduler api storage)
