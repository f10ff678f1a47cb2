find_package(Jolt CONFIG REQUIRED)

# Jolt's package picks these by our build type and not by its own. A Distribution library has neither, and they change
# the layout of its classes.
get_target_property(configurations Jolt::Jolt IMPORTED_CONFIGURATIONS)
if(configurations STREQUAL "DISTRIBUTION")
  get_target_property(definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
  list(FILTER definitions EXCLUDE REGEX "JPH_DEBUG_RENDERER|JPH_PROFILE_ENABLED")
  set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${definitions};NDEBUG")
endif()

# Of scree it takes the scene reader, the writers and the state hash, and no engine.
scree_benchmark(jolt_peer
  SOURCES arguments.cpp bodies.cpp coverage.cpp joints.cpp jolt_world.cpp main.cpp
    ${PROJECT_SOURCE_DIR}/host/sim/state_hash.cpp
  LIBRARIES scree_cli_parts scree_scene scree_frames Jolt::Jolt)
