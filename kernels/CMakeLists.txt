# The kernels are headers. Only the devices that run them are compiled here.
add_library(scree_cpu_device STATIC device/cpu/cpu_device.cpp device/cpu/scan_and_sort.cpp)
target_link_libraries(scree_cpu_device PUBLIC scree_options glm::glm PRIVATE fmt::fmt OpenMP::OpenMP_CXX)

if(SCREE_CUDA)
  scree_add_cub_library(scree_cuda_library device/cuda/library.cu)
  add_library(scree_cuda_device STATIC device/cuda/cuda_device.cu)
  target_link_libraries(scree_cuda_device PUBLIC scree_cuda_options glm::glm $<${SCREE_REAL_RUNTIME}:scree_cuda_library>)
endif()
