# The query kernels for each device, apart from the engines, which are slow to compile.
add_library(scree_cpu_queries STATIC cpu_queries.cpp)
target_link_libraries(scree_cpu_queries PUBLIC scree_cpu_device)
target_compile_options(scree_cpu_queries PRIVATE ${SCREE_SIMD_FLAGS})

add_library(scree_queries OBJECT answers.cpp queries.cpp questions.cpp)
target_link_libraries(scree_queries PUBLIC scree_sim scree_cpu_queries)
scree_compile_as_one(scree_queries)
target_link_libraries(scree PRIVATE scree_queries)

if(SCREE_CUDA)
  add_library(scree_cuda_queries STATIC cuda_queries.cu)
  target_link_libraries(scree_cuda_queries PUBLIC scree_cuda_device)
  target_link_libraries(scree PRIVATE scree_cuda_queries)
else()
  target_sources(scree_queries PRIVATE no_cuda_queries.cpp)
endif()
