dexmill_test(passes USES dexmill_text_tests)
