# The package is python/scree, and this is its native layer. The build folder's python/ holds both, ready to import.
if(SCREE_PYTHON)
  set(Python_EXECUTABLE ${SCREE_PYTHON})
endif()
find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "The Python package needs Python 3.10 or later, with its headers: apt-get install python3-dev")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_cmake OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE status ERROR_QUIET)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "The Python package needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()
# pip puts nanobind in a new folder for each build, which would make Ninja and ccache compile all this again.
file(COPY ${nanobind_cmake} ${nanobind_cmake}/../ext ${nanobind_cmake}/../include ${nanobind_cmake}/../src
  DESTINATION nanobind)
find_package(nanobind 3.1 CONFIG REQUIRED PATHS ${CMAKE_CURRENT_BINARY_DIR}/nanobind/cmake NO_DEFAULT_PATH)

nanobind_add_module(scree_python NB_SUPPRESS_WARNINGS NB_DOMAIN scree
  fields_binding.cpp frames_binding.cpp module.cpp scene_binding.cpp states.cpp world_binding.cpp worlds_binding.cpp)
target_link_libraries(scree_python PRIVATE scree scree_options)
target_compile_definitions(scree_python PRIVATE SCREE_VERSION="${PROJECT_VERSION}")
# Other modules of the process, such as PyTorch, bring a CUDA runtime of their own.
target_link_options(scree_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${PROJECT_BINARY_DIR}/python/scree)
set_target_properties(scree_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)
scree_compile_as_one(scree_python)

file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/scree/*.py*)
foreach(source ${sources})
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

# Writes schema/scene.schema.json and the docs' tables of keys, in the source tree.
add_custom_target(schema
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python
    ${Python_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/schema/generate.py)
add_dependencies(schema scree_python)
