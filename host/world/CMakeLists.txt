# All of World but the two engines that run the kernels.
add_library(scree_world OBJECT
  blast_schedule.cpp body_directory.cpp body_editor.cpp body_image.cpp device_image.cpp devices.cpp fit.cpp force_image.cpp gang_schedule.cpp growth.cpp joint_editor.cpp
  joint_image.cpp joint_schedule.cpp machine.cpp mechanism_plan.cpp memory_estimate.cpp mesh_tree.cpp path_editor.cpp readout.cpp roster.cpp
  saving.cpp script.cpp script_table.cpp sensor_editor.cpp sensor_table.cpp shape_image.cpp sink_tree.cpp starting.cpp state_hash.cpp stock.cpp
  structure_plan.cpp summary.cpp world.cpp world_driving.cpp world_stepping.cpp)
target_compile_definitions(scree_world PUBLIC SCREE_SIMD_WIDTH=${SCREE_SIMD_WIDTH})
target_link_libraries(scree_world PUBLIC scree_checkpoint scree_model scree_reference fmt::fmt)
scree_compile_as_one(scree_world)

add_library(scree_cpu_engine OBJECT cpu_step.cpp cpu_mechanisms.cpp cpu_clusters.cpp cpu_sparse.cpp cpu_engine.cpp)
target_link_libraries(scree_cpu_engine PUBLIC scree_world scree_cpu_device)
target_compile_options(scree_cpu_engine PRIVATE ${SCREE_SIMD_FLAGS})

add_library(scree STATIC)
target_link_libraries(scree PUBLIC scree_scene PRIVATE scree_world scree_cpu_engine)
if(SCREE_CUDA)
  add_library(scree_cuda_engine OBJECT cuda_step.cu cuda_mechanisms.cu cuda_clusters.cu cuda_sparse.cu cuda_engine.cu)
  target_link_libraries(scree_cuda_engine PUBLIC scree_world scree_cuda_device)
  target_link_libraries(scree PRIVATE scree_cuda_engine)
else()
  target_sources(scree PRIVATE without_cuda.cpp)
endif()
