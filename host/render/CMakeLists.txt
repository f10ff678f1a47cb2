add_subdirectory(../query ../query)
