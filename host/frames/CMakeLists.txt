find_package(nlohmann_json REQUIRED)
# Its checksum is several times faster than zlib's, and every byte of a frame goes through it.
find_path(DEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)

add_library(scree_frames STATIC
  csv_writer.cpp dump_folder.cpp dump_reader.cpp dump_writer.cpp event_writer.cpp frame_reader.cpp input_file.cpp manifest.cpp
  manifest_reader.cpp manifest_shapes.cpp npy_array.cpp npz_writer.cpp output_claim.cpp output_file.cpp path_lock.cpp
  recorder.cpp resuming.cpp series_writer.cpp zip_reader.cpp)
target_include_directories(scree_frames SYSTEM PRIVATE ${DEFLATE_INCLUDE_DIR})
target_link_libraries(scree_frames
  PUBLIC scree_options
  PRIVATE scree_columns scree_model fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ${DEFLATE_LIBRARY})
scree_compile_as_one(scree_frames)
# The public API is one target.
target_link_libraries(scree PRIVATE scree_frames)
