dexmill_test(facts USES dexmill_passes dexmill_fixtures)
