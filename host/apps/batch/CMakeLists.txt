include(GNUInstallDirs)
include(${PROJECT_SOURCE_DIR}/cmake/mpi.cmake)

set(plugin_folder ${CMAKE_INSTALL_LIBDIR}/scree)
file(RELATIVE_PATH plugin_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/scree)

add_library(scree_batch STATIC
  batch.cpp folder.cpp job.cpp journal.cpp launcher.cpp pack.cpp peers.cpp placement.cpp scheduler.cpp sweep.cpp
  table.cpp worker.cpp)
target_link_libraries(scree_batch
  PUBLIC scree_options
  PRIVATE scree scree_app_common scree_frames fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(scree_batch
  PRIVATE SCREE_VERSION="${PROJECT_VERSION}" SCREE_PLUGIN_FOLDER="${plugin_from_program}")
target_compile_options(scree_batch PRIVATE -O1)  # nothing here is hot
scree_compile_as_one(scree_batch)

if(SCREE_MPI)
  # Only this links MPI, so the program starts as quickly as ever, and also where there is none.
  add_library(scree_mpi MODULE mpi/plugin.cpp)
  target_link_libraries(scree_mpi PRIVATE scree_options MPI::MPI_C Threads::Threads)
  target_compile_definitions(scree_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  set_target_properties(scree_mpi PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(scree_batch scree_mpi)
  install(TARGETS scree_mpi DESTINATION ${plugin_folder})
endif()
