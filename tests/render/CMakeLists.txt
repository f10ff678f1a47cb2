scree_test(ray_tests SOURCES brute_force.cpp ray_test.cpp tree_test.cpp LIBRARIES scree scree_cpu_queries)
target_compile_options(ray_tests PRIVATE ${SCREE_SIMD_FLAGS})
