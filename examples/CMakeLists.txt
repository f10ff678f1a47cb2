add_executable(sorter sorter.cpp)
target_link_libraries(sorter PRIVATE scree scree_options)
add_test(NAME Example.TheSorterDeliversItsBalls COMMAND sorter)
set_tests_properties(Example.TheSorterDeliversItsBalls PROPERTIES LABELS small)

# The tests build it against an installed scree. This target gives the linter its flags.
add_executable(pile EXCLUDE_FROM_ALL pile/pile.cpp)
target_link_libraries(pile PRIVATE scree::scree scree_options)
