scree_test(ray_tests SOURCES brute_force.cpp ray_test.cpp tree_test.cpp LIBRARIES scree scree_cpu_queries)
target_compile_options(ray_tests PRIVATE ${SCREE_SIMD_FLAGS})

find_package(PNG REQUIRED)
scree_test(render_tests
  SOURCES command_test.cpp framing_test.cpp picture_test.cpp ../cli/program.cpp
  LIBRARIES scree scree_file_testing fmt::fmt glm::glm PNG::PNG)
target_compile_definitions(render_tests PRIVATE SCREE_PROGRAM="$<TARGET_FILE:scree_cli>")
add_dependencies(render_tests scree_cli)
