option(SCREE_FUZZ "Link the fuzzers, which needs clang; scripts/fuzz sets it" OFF)
set(common scree_scene scree_frames scree_file_testing fmt::fmt)

if(NOT SCREE_FUZZ)
  # Every build compiles the fuzzers' sources, so that they keep up with the code.
  scree_test(fuzz_tests
    SOURCES archive_mutator.cpp checkpoint_target.cpp dump_target.cpp scene_target.cpp targets_test.cpp text_mutator.cpp
    LIBRARIES scree scree_checkpoint ${common})
  add_library(scree_fuzzer_parts OBJECT fuzzer.cpp idle_engine.cpp)
  target_compile_definitions(scree_fuzzer_parts PRIVATE SCREE_FUZZ_TARGET=scene_target)
  target_compile_options(scree_fuzzer_parts PRIVATE -O0)
  target_link_libraries(scree_fuzzer_parts PRIVATE scree_sim scree_cpu_device)
  return()
endif()

# Their own branches would guide the search no better than chance.
add_library(scree_mutators STATIC archive_mutator.cpp text_mutator.cpp)
target_compile_options(scree_mutators PRIVATE -O2 -fno-sanitize=fuzzer-no-link)
target_link_libraries(scree_mutators PRIVATE scree_frames fmt::fmt)

foreach(name scene checkpoint dump)
  add_executable(fuzz_${name} fuzzer.cpp ${name}_target.cpp)
  target_compile_definitions(fuzz_${name} PRIVATE SCREE_FUZZ_TARGET=${name}_target SCREE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(fuzz_${name} PRIVATE scree_mutators ${common})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
target_sources(fuzz_checkpoint PRIVATE idle_engine.cpp ${PROJECT_SOURCE_DIR}/host/sim/engine/without_cuda.cpp)
target_link_libraries(fuzz_checkpoint PRIVATE scree_api scree_sim scree_cpu_device)
