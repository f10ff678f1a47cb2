scree_test(world_test SOURCES limits_test.cpp same_bits_test.cpp summary_test.cpp world_test.cpp LIBRARIES scree glm::glm)
