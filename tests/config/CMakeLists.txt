dexmill_test(config USES dexmill_passes)
