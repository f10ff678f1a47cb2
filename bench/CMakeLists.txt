option(SCREE_JOLT_PEER "Build bench/jolt_peer, which needs Jolt 5.5 under Jolt_ROOT" OFF)
option(SCREE_MICRO_BENCH "Build bench/micro_bench, which needs Google Benchmark" OFF)

function(scree_benchmark name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} scree_options fmt::fmt)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
endfunction()

scree_benchmark(sleep_bench SOURCES sleep_bench.cpp LIBRARIES scree)
scree_benchmark(ray_bench SOURCES ray_bench.cpp LIBRARIES scree)

if(SCREE_JOLT_PEER)
  add_subdirectory(jolt)
endif()
if(SCREE_MICRO_BENCH)
  add_subdirectory(micro)
endif()
