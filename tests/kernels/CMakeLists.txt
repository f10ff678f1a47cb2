scree_test(kernels_test
  SOURCES broad_phase_test.cpp device_test.cpp manifold_test.cpp math_test.cpp pair_bench.cpp scratch_test.cpp
    separation_test.cpp thread_choice_test.cpp threads_test.cpp
  LIBRARIES scree scree_cpu_device scree_reference fmt::fmt)
target_compile_options(kernels_test PRIVATE ${SCREE_SIMD_FLAGS})
