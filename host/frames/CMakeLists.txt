find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

add_library(scree_frames STATIC
  csv_writer.cpp dump_folder.cpp dump_reader.cpp dump_writer.cpp frame_reader.cpp input_file.cpp manifest.cpp
  manifest_reader.cpp manifest_shapes.cpp npy_array.cpp npz_writer.cpp output_checks.cpp output_file.cpp recorder.cpp
  resuming.cpp series_writer.cpp zip_reader.cpp)
target_compile_definitions(scree_frames PRIVATE ZLIB_CONST)
target_link_libraries(scree_frames
  PUBLIC scree_options
  PRIVATE scree_columns scree_model fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ZLIB::ZLIB)
scree_compile_as_one(scree_frames)
# The public API is one target.
target_link_libraries(scree PRIVATE scree_frames)
