scree_pytest(schema large test_schema.py)
set_tests_properties(schema PROPERTIES ENVIRONMENT SCREE=$<TARGET_FILE:scree_cli>)
