find_package(benchmark REQUIRED)

scree_benchmark(micro_bench
  SOURCES pairs.cpp scan_and_sort.cpp stages.cpp
  LIBRARIES scree scree_cli_parts scree_cpu_device benchmark::benchmark)
# The pair routines are headers, and are compiled as the cpu back end compiles them.
target_compile_options(micro_bench PRIVATE ${SCREE_SIMD_FLAGS})
