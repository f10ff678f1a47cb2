scree_pytest(python large .)
set_tests_properties(python PROPERTIES ENVIRONMENT
  "PYTHONPATH=${PROJECT_BINARY_DIR}/python;SCREE_PROGRAM=$<TARGET_FILE:scree_cli>")
