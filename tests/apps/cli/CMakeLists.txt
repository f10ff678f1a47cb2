scree_test(cli_parts_tests
  SOURCES census_test.cpp frame_schedule_test.cpp pacing_test.cpp text_test.cpp
  LIBRARIES scree_cli_parts)

scree_test(cli_tests
  SOURCES bench_test.cpp check_test.cpp from_frame_test.cpp granular_test.cpp program.cpp events_test.cpp resume_test.cpp
    run_failure_test.cpp run_test.cpp stored_files_test.cpp usage_test.cpp
  LIBRARIES scree scree_cli_parts scree_file_testing)
target_compile_definitions(cli_tests PRIVATE SCREE_PROGRAM="$<TARGET_FILE:scree_cli>")
add_dependencies(cli_tests scree_cli)

scree_test(shipped_scenes_tests SOURCES shipped_scenes_test.cpp LIBRARIES scree LABEL large)
