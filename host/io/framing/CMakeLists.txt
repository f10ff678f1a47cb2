# What a camera should see, for the renderer and the exports alike.
add_library(scree_framing STATIC subject.cpp)
target_link_libraries(scree_framing PUBLIC scree_options glm::glm)
