dexmill_test(rules USES dexmill_passes dexmill_fixtures)
