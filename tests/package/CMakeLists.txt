dexmill_test(package USES dexmill_fixtures)
