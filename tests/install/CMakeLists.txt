set(this_build "SCREE_BUILD=${PROJECT_BINARY_DIR};CMAKE_COMMAND=${CMAKE_COMMAND};CXX=${CMAKE_CXX_COMPILER}")
scree_pytest(install large test_install.py)
set_tests_properties(install PROPERTIES ENVIRONMENT "${this_build}")

scree_pytest(layers large test_layers.py)

scree_pytest(optional large test_optional.py)
set_tests_properties(optional PROPERTIES ENVIRONMENT
  "${this_build};SCREE_NVCC=$<$<BOOL:${SCREE_CUDA}>:${CMAKE_CUDA_COMPILER}>;SCREE_HAS_MPI=$<TARGET_EXISTS:scree_mpi>")

if(SCREE_PYTHON_MODULE)
  # With this build's options, pip's compiles are found in ccache.
  set(same_options "")
  foreach(name SCREE_CUDA SCREE_MPI SCREE_SIMD_WIDTH SCREE_WERROR)
    string(APPEND same_options " -D${name}=${${name}}")
  endforeach()
  scree_pytest(wheel large test_wheel.py)
  set_tests_properties(wheel PROPERTIES TIMEOUT 2400 ENVIRONMENT
    "CMAKE_ARGS=${same_options};CXX=${CMAKE_CXX_COMPILER};SCREE_HAS_MPI=$<TARGET_EXISTS:scree_mpi>")
endif()
