dexmill_test(cache USES dexmill_storage)
