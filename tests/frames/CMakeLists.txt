# Dumps are read with NumPy. scripts/test names an interpreter that has it; otherwise the first one found is taken.
set(SCREE_PYTHON "" CACHE STRING "A Python interpreter with NumPy, for the tests")
set(python python3)
foreach(candidate IN ITEMS ${SCREE_PYTHON} python3 /usr/bin/python3)
  execute_process(COMMAND ${candidate} -c "import numpy" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(status EQUAL 0)
    set(python ${candidate})
    break()
  endif()
endforeach()

find_package(nlohmann_json REQUIRED)
add_library(scree_file_testing STATIC file_testing.cpp process.cpp)
target_link_libraries(scree_file_testing PUBLIC scree_options nlohmann_json::nlohmann_json)
target_compile_definitions(scree_file_testing
  PRIVATE SCREE_PYTHON="${python}" SCREE_READ_DUMP="${CMAKE_CURRENT_SOURCE_DIR}/read_dump.py")
target_compile_options(scree_file_testing PRIVATE -O1)

scree_test(frames_tests
  SOURCES csv_test.cpp dump_test.cpp outputs_test.cpp
  LIBRARIES scree_frames scree_file_testing)
