# The query kernels for each device, apart from the engines, which are slow to compile.
add_library(scree_cpu_queries STATIC cpu_queries.cpp)
target_link_libraries(scree_cpu_queries PUBLIC scree_cpu_device)
target_compile_options(scree_cpu_queries PRIVATE ${SCREE_SIMD_FLAGS})

if(SCREE_CUDA)
  add_library(scree_cuda_queries STATIC cuda_queries.cu)
  target_link_libraries(scree_cuda_queries PUBLIC scree_cuda_device)
endif()
