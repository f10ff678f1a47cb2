# The cuda back end is on by default where nvcc is release 12 or later and accepts the host compiler.
if(NOT DEFINED SCREE_CUDA OR SCREE_CUDA)
  find_program(SCREE_NVCC NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
endif()
if(SCREE_NVCC AND NOT DEFINED SCREE_CUDA)
  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/nvcc_probe)
  file(WRITE ${probe}.cu "#include <string>\n__global__ void kernel() {}\n")
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host_compiler -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  execute_process(COMMAND ${SCREE_NVCC} ${host_compiler} -std=c++20 -arch=sm_90 -c ${probe}.cu -o ${probe}.o
    RESULT_VARIABLE status ERROR_VARIABLE why OUTPUT_QUIET)
  if(status EQUAL 0)
    set(cuda_works ON)
  else()
    message(WARNING "Building without the cuda back end, which needs nvcc 12 or later. ${SCREE_NVCC} said:\n${why}")
  endif()
endif()
option(SCREE_CUDA "Build the cuda back end" ${cuda_works})
if(NOT SCREE_CUDA)
  return()
endif()

set(SCREE_CUDA_ARCHITECTURES 90 CACHE STRING "Cards that get machine code; the rest from 75 on compile the PTX at start")
if(SCREE_NVCC AND NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${SCREE_NVCC})
endif()
set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
enable_language(CUDA)
# CMake 3.25.1 does not know that nvcc has C++20, and would inherit that standard from C++.
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA17_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA17_EXTENSION_COMPILE_OPTION -std=c++20)
find_package(CUDAToolkit 12 REQUIRED)

# The first four keep the device's arithmetic to the CPU's bits. Without relaxed constexpr, GLM can compile a kernel to
# nothing. The PTX is left uncompressed, so that the tests run and lint the very text that ships.
set(SCREE_CUDA_FLAGS --fmad=false --prec-div=true --prec-sqrt=true --ftz=false --expt-relaxed-constexpr --no-compress
  -diag-suppress=20012 -Werror=cross-execution-space-call -Xcompiler=-ffp-contract=off)
if(SCREE_WERROR)
  list(APPEND SCREE_CUDA_FLAGS -Werror=all-warnings)
endif()

# A program that sets CUDA_RUNTIME_LIBRARY to None brings its own runtime, CUB and Thrust, as the emulated tests do.
set(SCREE_REAL_RUNTIME "$<NOT:$<STREQUAL:$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>,None>>")

# Our kernels are compiled to PTX once, and all machine code is made from that: no card runs a text that was not checked.
list(TRANSFORM SCREE_CUDA_ARCHITECTURES PREPEND -gencode=arch=compute_75,code=sm_ OUTPUT_VARIABLE machine_code)
add_library(scree_cuda_options INTERFACE)
target_compile_options(scree_cuda_options INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${SCREE_CUDA_FLAGS};${machine_code}>")
target_link_libraries(scree_cuda_options INTERFACE scree_options CUDA::toolkit $<${SCREE_REAL_RUNTIME}:CUDA::cudart_static>)

# CUB picks its tuning by the PTX's architecture, so code that uses it is compiled anew for each card.
function(scree_add_cub_library name)
  add_library(${name} STATIC ${ARGN})
  list(TRANSFORM SCREE_CUDA_ARCHITECTURES APPEND -real OUTPUT_VARIABLE real)
  set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES "75-virtual;${real}")
  target_compile_options(${name} PRIVATE ${SCREE_CUDA_FLAGS})
  target_link_libraries(${name} PRIVATE scree_options CUDA::cudart_static)
endfunction()
