dexmill_layer(formats USES support)
