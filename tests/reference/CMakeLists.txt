scree_test(reference_test
  SOURCES broad_phase_test.cpp distance_test.cpp engine_test.cpp features_test.cpp manifold_test.cpp
    triangle_tree_test.cpp
  LIBRARIES scree_reference scree_generate)
