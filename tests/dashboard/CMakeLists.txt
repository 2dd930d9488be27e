# Debian's Python, which is the one that has its Selenium.
add_test(NAME Dashboard COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/dashboard_test.py)
set_tests_properties(Dashboard PROPERTIES
  ENVIRONMENT "DEXMILL=$<TARGET_FILE:dexmill>;PYTHONPATH=${PROJECT_SOURCE_DIR}/bench"
  SKIP_RETURN_CODE 77)
