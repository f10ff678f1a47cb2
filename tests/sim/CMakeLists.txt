scree_test(world_test BUNDLED
  SOURCES growth_test.cpp limits_test.cpp relay_test.cpp same_bits_test.cpp summary_test.cpp world_test.cpp
  LIBRARIES scree scree_file_testing glm::glm)
