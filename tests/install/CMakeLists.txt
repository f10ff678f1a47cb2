scree_pytest(install large test_install.py)
set_tests_properties(install PROPERTIES
  ENVIRONMENT "SCREE_BUILD=${PROJECT_BINARY_DIR};CMAKE_COMMAND=${CMAKE_COMMAND};CXX=${CMAKE_CXX_COMPILER}")
