scree_test(checkpoint_tests
  SOURCES file_test.cpp old_files_test.cpp resume_test.cpp
  LIBRARIES scree scree_checkpoint scree_file_testing fmt::fmt)
