find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# The parts that need no world, which the tests call directly.
add_library(scree_cli_parts STATIC bench_scenes.cpp census.cpp)
target_link_libraries(scree_cli_parts PUBLIC scree_app_common PRIVATE scree_scene fmt::fmt)

add_executable(scree_cli
  batch.cpp bench.cpp bench_report.cpp bench_timing.cpp
  check.cpp command_line.cpp devices.cpp export.cpp flags.cpp main.cpp render.cpp resume_report.cpp run.cpp
  run_plan.cpp run_report.cpp setup.cpp signals.cpp stats.cpp)
target_link_libraries(scree_cli
  PRIVATE scree scree_batch scree_cli_parts CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(scree_cli PRIVATE SCREE_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(scree_cli PRIVATE -O1)
set_target_properties(scree_cli PROPERTIES OUTPUT_NAME scree RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
scree_compile_as_one(scree_cli_parts scree_cli)
