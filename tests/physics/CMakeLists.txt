scree_test(physics_test
  SOURCES harness.cpp agreement_test.cpp flight_test.cpp friction_test.cpp impact_test.cpp rest_test.cpp
  LIBRARIES scree glm::glm)
scree_test(physics_large_test SOURCES harness.cpp pile_test.cpp stack_test.cpp LIBRARIES scree glm::glm LABEL large)
