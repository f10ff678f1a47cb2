# The checks of the cuda back end that need no GPU, and the programs of scripts/gpu-check. See docs/gpu.md.
if(SCREE_SANITIZE)
  return()
endif()

# The kernels for one of the tests' own devices, as one unit.
function(scree_kernels_for name device header)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${SCREE_KERNEL_UNITS})
  target_link_libraries(${name} PRIVATE scree_options glm::glm fmt::fmt)
  target_compile_definitions(${name} PRIVATE SCREE_CHECKED SCREE_TARGET=${device} SCREE_TARGET_HEADER="${header}")
  scree_compile_as_one(${name})
endfunction()
scree_kernels_for(checked_kernels checked::CheckedDevice tests/cuda_offline/checked/checked_device.h)
target_compile_options(checked_kernels PRIVATE -O1)
scree_kernels_for(counted_kernels traffic::CountingDevice tests/cuda_offline/traffic/counting_device.h)
target_compile_options(counted_kernels PRIVATE -O1)  # at -O3, g++ 12 sees an index past the end of JointRows::direction

# The test's own objects come first at the link, so their checked copies of the kernels' inline functions are the ones kept.
scree_test(checked_test LABEL cuda-offline
  SOURCES checked/scenes_test.cpp checked/planted_test.cpp checked/checked_device.cpp checked/monitor.cpp
  LIBRARIES checked_kernels scree glm::glm fmt::fmt)
target_compile_definitions(checked_test PRIVATE SCREE_CHECKED SCREE_SIMD_WIDTH=${SCREE_SIMD_WIDTH})
scree_test(checked_queries_test LABEL cuda-offline
  SOURCES checked/queries_test.cpp checked/checked_device.cpp checked/monitor.cpp
  LIBRARIES scree scree_cpu_queries fmt::fmt)
target_compile_definitions(checked_queries_test PRIVATE SCREE_CHECKED)

set(traffic_sources traffic/calls.cpp traffic/counting_device.cpp traffic/table.cpp)
scree_test(traffic_test LABEL cuda-offline SOURCES traffic/traffic_test.cpp ${traffic_sources} LIBRARIES glm::glm fmt::fmt)
target_compile_definitions(traffic_test PRIVATE SCREE_CHECKED)

# Built only by name, since it compiles every kernel once more.
find_package(CLI11 REQUIRED)
add_executable(gpu_traffic EXCLUDE_FROM_ALL traffic/main.cpp ${traffic_sources})
target_link_libraries(gpu_traffic PRIVATE counted_kernels scree scree_options glm::glm fmt::fmt CLI11::CLI11)
target_compile_definitions(gpu_traffic PRIVATE SCREE_CHECKED)
target_compile_options(gpu_traffic PRIVATE -Wno-restrict)  # g++ 12 sees an overlap within std::string
scree_compile_as_one(gpu_traffic)

if(NOT SCREE_CUDA)
  return()
endif()

add_library(scree_ptx STATIC
  ptx/bit_ops.cpp ptx/blocks.cpp ptx/decoder.cpp ptx/fatbin.cpp ptx/float_ops.cpp ptx/integer_ops.cpp ptx/liveness.cpp
  ptx/machine.cpp ptx/memory.cpp ptx/move_ops.cpp ptx/parser.cpp ptx/symbols.cpp ptx/tokens.cpp ptx/translator.cpp
  lint/instructions.cpp lint/resources.cpp)
target_link_libraries(scree_ptx PUBLIC scree_options fmt::fmt)
target_include_directories(scree_ptx SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
find_program(SCREE_PTXAS ptxas HINTS ${CUDAToolkit_BIN_DIR} REQUIRED)
target_compile_definitions(scree_ptx PRIVATE SCREE_PTXAS="${SCREE_PTXAS}")
target_compile_options(scree_ptx PRIVATE -O2)
scree_compile_as_one(scree_ptx)

# It takes the place of the runtime library and CUB; all else is what ships. If the product makes a runtime call
# that it lacks, the link fails: add the call to runtime/.
add_library(scree_emulator OBJECT
  runtime/graphs.cpp runtime/launches.cpp runtime/memory.cpp runtime/runtime.cpp runtime/streams.cpp
  library/stand_ins.cpp gpu_check/plant.cpp)
target_link_libraries(scree_emulator PUBLIC scree_ptx)
target_compile_options(scree_emulator PRIVATE -O1)
scree_compile_as_one(scree_emulator)
set(library_source ${PROJECT_SOURCE_DIR}/kernels/core/device/cuda/library.cu)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${library_source})
file(STRINGS ${library_source} library_includes REGEX "^#include <cub/")
foreach(line ${library_includes})
  string(REGEX REPLACE "#include <(.*)>" "\\1" header ${line})
  file(CONFIGURE OUTPUT include/${header} CONTENT "#include \"tests/cuda_offline/library/stand_ins.h\"\n")
endforeach()
target_include_directories(scree_emulator BEFORE PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)

function(link_to_emulator program)
  target_link_libraries(${program} PRIVATE scree_emulator)
  set_target_properties(${program} PROPERTIES CUDA_RUNTIME_LIBRARY None)
endfunction()

add_library(scree_probes OBJECT runtime/probes.cu)
add_library(scree_planted OBJECT planted/kernels.cu)
target_link_libraries(scree_probes PRIVATE scree_cuda_options)
target_link_libraries(scree_planted PRIVATE scree_cuda_options glm::glm)
add_library(scree_contracted OBJECT planted/contracted.cu)
list(TRANSFORM SCREE_CUDA_FLAGS REPLACE --fmad=false --fmad=true OUTPUT_VARIABLE contracted_flags)
target_compile_options(scree_contracted PRIVATE ${contracted_flags})
target_link_libraries(scree_contracted PRIVATE scree_options glm::glm)

scree_test(emulator_test LABEL cuda-offline
  SOURCES ptx/translator_test.cpp runtime/runtime_test.cpp lint/lint_test.cpp lint/shipped_test.cpp
  LIBRARIES scree_probes scree_cuda_device)
link_to_emulator(emulator_test)
target_compile_definitions(emulator_test PRIVATE
  SCREE_ENGINE_ARCHIVE="$<TARGET_FILE:scree>" SCREE_DEVICE_ARCHIVE="$<TARGET_FILE:scree_cuda_device>"
  SCREE_QUERIES_ARCHIVE="$<TARGET_FILE:scree_cuda_queries>" SCREE_CUB_ARCHIVE="$<TARGET_FILE:scree_cuda_library>")
add_dependencies(emulator_test scree scree_cuda_library scree_cuda_queries)

scree_test(planted_test LABEL cuda-offline
  SOURCES planted/planted_test.cpp LIBRARIES scree_planted scree_contracted scree_cuda_device)
link_to_emulator(planted_test)
target_compile_definitions(planted_test PRIVATE
  SCREE_PLANTED_OBJECT="$<TARGET_OBJECTS:scree_planted>" SCREE_CONTRACTED_OBJECT="$<TARGET_OBJECTS:scree_contracted>")

add_library(scree_compare STATIC gpu_check/compare.cpp gpu_check/stages.cpp)
target_link_libraries(scree_compare PUBLIC scree scree_options fmt::fmt PRIVATE scree_cuda_device)
target_compile_definitions(scree_compare PRIVATE SCREE_SIMD_WIDTH=${SCREE_SIMD_WIDTH})
target_compile_options(scree_compare PRIVATE -O1)
scree_compile_as_one(scree_compare)

scree_test(emulated_test LABEL cuda-offline
  SOURCES card_test.cpp costs_test.cpp emulated_test.cpp gpu_check/compare_test.cpp LIBRARIES scree_compare scree_file_testing)
link_to_emulator(emulated_test)

# What gpu-check runs on a GPU.
add_executable(side_by_side gpu_check/main.cpp gpu_check/timing.cpp)
scree_compile_as_one(side_by_side)
target_link_libraries(side_by_side PRIVATE scree_compare scree_cuda_device CLI11::CLI11)
target_compile_options(side_by_side PRIVATE -O1)
scree_test(cuda_library_test BUNDLED LABEL gpu
  SOURCES gpu_check/device_test.cpp gpu_check/queries_test.cpp LIBRARIES scree scree_cpu_queries scree_cuda_queries)

# All its tests as one program, so that the bundle holds the engine's megabytes of machine code once for them.
add_executable(gpu_tests)
get_property(tests GLOBAL PROPERTY SCREE_BUNDLED_TESTS)
foreach(test ${tests})
  target_sources(gpu_tests PRIVATE $<TARGET_OBJECTS:${test}>)
endforeach()
target_link_libraries(gpu_tests PRIVATE
  physics_harness scree_file_testing scree_cpu_queries scree_cuda_queries GTest::gmock GTest::gtest_main)
set_target_properties(gpu_tests PROPERTIES LINKER_LANGUAGE CXX)

set(programs scree_cli side_by_side gpu_tests)
add_custom_target(gpu_check_programs)
add_dependencies(gpu_check_programs ${programs})
list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
list(JOIN files "\n" lines)
file(GENERATE OUTPUT gpu_check_programs.txt CONTENT "${lines}\n")

# The same objects, linked to the emulator, so that gpu-check itself is tested.
foreach(program scree_cli side_by_side cuda_library_test)
  add_executable(emulated_${program} $<TARGET_OBJECTS:${program}>)
  get_target_property(libraries ${program} LINK_LIBRARIES)
  list(TRANSFORM libraries REPLACE ".+" "$<TARGET_NAME_IF_EXISTS:\\0>")  # other folders' header-only packages do not
  target_link_libraries(emulated_${program} PRIVATE ${libraries})
  link_to_emulator(emulated_${program})
  list(APPEND emulated_files $<TARGET_FILE:emulated_${program}>)
endforeach()

add_test(NAME Emulated.QueriesGiveTheCpusBits COMMAND emulated_cuda_library_test --gtest_filter=CudaQueries.*)
set_tests_properties(Emulated.QueriesGiveTheCpusBits PROPERTIES
  LABELS cuda-offline PASS_REGULAR_EXPRESSION "PASSED  . [1-9]" FAIL_REGULAR_EXPRESSION "FAILED")

add_test(NAME Emulated.ASmallBatchLeavesTheCardAlone COMMAND emulated_scree_cli
  batch ${PROJECT_SOURCE_DIR}/examples/sweep/sweep.json --steps 1 --out small_batch --overwrite --no-mpi)
set_tests_properties(Emulated.ASmallBatchLeavesTheCardAlone PROPERTIES
  LABELS cuda-offline PASS_REGULAR_EXPRESSION "back end +cpu.*finished +96 of 96")

set(rehearse ${CMAKE_CURRENT_SOURCE_DIR}/gpu_check/rehearse)
add_test(NAME GpuCheck.FailsWithoutAGpu COMMAND ${rehearse} without-gpu ${files})
add_test(NAME GpuCheck.PassesOnTheEmulatorAndSaysSo COMMAND ${rehearse} emulated ${emulated_files})
add_test(NAME GpuCheck.NamesAPlantedDifferenceAndGoesOn COMMAND ${rehearse} planted ${emulated_files})
set_tests_properties(GpuCheck.FailsWithoutAGpu GpuCheck.PassesOnTheEmulatorAndSaysSo
  GpuCheck.NamesAPlantedDifferenceAndGoesOn PROPERTIES LABELS cuda-offline)
