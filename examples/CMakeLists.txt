add_executable(sorter sorter.cpp)
target_link_libraries(sorter PRIVATE scree scree_options)
add_test(NAME Example.TheSorterDeliversItsBalls COMMAND sorter)
set_tests_properties(Example.TheSorterDeliversItsBalls PROPERTIES LABELS small)
