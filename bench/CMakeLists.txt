add_executable(sleep_bench sleep_bench.cpp)
target_link_libraries(sleep_bench PRIVATE scree scree_options fmt::fmt)
