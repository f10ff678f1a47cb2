scree_test(batch_tests SOURCES placement_test.cpp LIBRARIES scree_batch)

set(program --scree=$<TARGET_FILE:scree_cli>)
scree_pytest(batch.sweeps small test_sweeps.py ${program})
scree_pytest(batch.restarts small test_restarts.py ${program})
scree_pytest(batch.memory large test_memory.py ${program})
scree_pytest(batch.mpi large test_mpi.py ${program} --mpirun=${MPIEXEC_EXECUTABLE} --cmake=${CMAKE_COMMAND})
# Without MPI, it is listed as a test that did not run.
if(NOT TARGET scree_mpi OR NOT MPIEXEC_EXECUTABLE)
  set_tests_properties(batch.mpi PROPERTIES DISABLED ON)
endif()
