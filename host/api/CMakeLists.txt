add_library(scree_api OBJECT robots.cpp world.cpp world_stepping.cpp worlds.cpp)
# Apart, so that a program which asks no queries links none.
add_library(scree_api_queries OBJECT worlds_queries.cpp)
foreach(part scree_api scree_api_queries)
  target_link_libraries(${part} PUBLIC scree_sim scree_checkpoint)
  target_link_libraries(scree PRIVATE ${part})
endforeach()
scree_compile_as_one(scree_api)
