dexmill_test(support USES dexmill_support)
