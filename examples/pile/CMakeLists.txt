# A project of its own, which uses an installed scree.
cmake_minimum_required(VERSION 3.22)
project(pile LANGUAGES CXX)

find_package(scree 0.1 REQUIRED)

add_executable(pile pile.cpp)
target_link_libraries(pile PRIVATE scree::scree)
