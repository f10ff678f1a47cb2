add_library(scree_reference STATIC
  body.cpp broad_phase.cpp constraint.cpp distance.cpp engine.cpp epa.cpp gjk.cpp manifold.cpp narrow_phase.cpp
  restitution.cpp shape.cpp simplex.cpp solver.cpp starting_overlap.cpp)
target_link_libraries(scree_reference PUBLIC scree_options glm::glm)
