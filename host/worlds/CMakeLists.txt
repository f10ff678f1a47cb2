add_library(scree_worlds OBJECT merger.cpp pack.cpp pack_reader.cpp source.cpp worlds.cpp worlds_driving.cpp)
# Apart, so that a program which asks no queries links none.
add_library(scree_worlds_queries OBJECT worlds_queries.cpp)
foreach(part scree_worlds scree_worlds_queries)
  target_link_libraries(${part} PUBLIC scree_world)
  target_link_libraries(scree PRIVATE ${part})
endforeach()
scree_compile_as_one(scree_worlds)
