add_library(scree_threads STATIC core/device/cpu/threads.cpp)
target_link_libraries(scree_threads PUBLIC scree_options Threads::Threads)

add_library(scree_cpu_device STATIC core/device/cpu/cpu_device.cpp core/device/cpu/scan_and_sort.cpp)
target_link_libraries(scree_cpu_device PUBLIC scree_threads glm::glm PRIVATE fmt::fmt)

if(SCREE_CUDA)
  scree_add_cub_library(scree_cuda_library core/device/cuda/library.cu)
  add_library(scree_cuda_device STATIC
    core/device/cuda/card.cpp core/device/cuda/cuda_device.cu core/device/cuda/cuda_stream.cpp core/device/cuda/side_copy.cpp
    core/device/cuda/stage_clock.cpp core/device/cuda/step_graph.cu core/device/cuda/switches.cpp)
  target_link_libraries(scree_cuda_device PUBLIC scree_cuda_options glm::glm $<${SCREE_REAL_RUNTIME}:scree_cuda_library>)
endif()

# Each of these is compiled once for each device, so that a change to one kernel rebuilds only its own system.
file(GLOB_RECURSE units CONFIGURE_DEPENDS systems/*.cpp lifecycle/*.cpp)
list(APPEND units ${CMAKE_CURRENT_SOURCE_DIR}/systems.cpp)
set(SCREE_KERNEL_UNITS ${units} PARENT_SCOPE)

add_library(scree_cpu_kernels OBJECT ${units})
target_link_libraries(scree_cpu_kernels PUBLIC scree_cpu_device)
target_compile_options(scree_cpu_kernels PRIVATE ${SCREE_SIMD_FLAGS})

if(SCREE_CUDA)
  add_library(scree_cuda_kernels OBJECT)
  target_link_libraries(scree_cuda_kernels PUBLIC scree_cuda_device)
  foreach(unit ${units})
    cmake_path(GET unit STEM name)
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${unit})
    file(CONFIGURE OUTPUT ${name}.cu CONTENT "#include \"${path}\"\n")
    target_sources(scree_cuda_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
  endforeach()
endif()
