add_library(scree_worlds OBJECT worlds.cpp)
target_link_libraries(scree_worlds PUBLIC scree_world)
target_link_libraries(scree PRIVATE scree_worlds)
