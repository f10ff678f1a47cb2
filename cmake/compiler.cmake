set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # A hit would not show whether the cache can be written.
  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/ccache_probe)
  file(WRITE ${probe}.cpp "int probe;\n")
  execute_process(COMMAND env CCACHE_RECACHE=1 ${CCACHE_PROGRAM} ${CMAKE_CXX_COMPILER} -c ${probe}.cpp -o ${probe}.o
    TIMEOUT 60 RESULT_VARIABLE ccache_status OUTPUT_VARIABLE why ERROR_VARIABLE why)
  if(NOT ccache_status EQUAL 0)
    message(WARNING "Building without ccache, since ${CCACHE_PROGRAM} fails (${ccache_status}):\n ${why}")
  endif()
endif()
if(ccache_status EQUAL 0)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CCACHE_PROGRAM})
  # Paths are then relative, so build folders at one depth share their objects: those of scripts/test and of pip.
  if(CMAKE_GENERATOR STREQUAL Ninja)
    list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR})
  endif()
endif()

# Every target links this. Contraction is off everywhere, because host code makes state too.
add_library(scree_options INTERFACE)
target_include_directories(scree_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
# GLM's vectors are otherwise unions, which g++ copies through memory.
target_compile_definitions(scree_options INTERFACE GLM_FORCE_XYZW_ONLY)
target_compile_options(scree_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-Wall;-Wextra;-Wshadow>"
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${SCREE_WERROR}>>:-Werror>")

if(SCREE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(scree_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-fno-omit-frame-pointer>")
  target_link_options(scree_options INTERFACE ${sanitizers})
endif()

# Makes each target one translation unit, so that the compiler and clang-tidy go through the libraries' headers once.
# Names in anonymous namespaces must then differ within a target.
function(scree_compile_as_one)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  if(SCREE_SANITIZE)
    # The optimiser takes longer over the sanitizers' checks than it saves the tests.
    foreach(target ${ARGN})
      target_compile_options(${target} PRIVATE -Og)
    endforeach()
  endif()
endfunction()
