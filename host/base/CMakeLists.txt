# Its checksum is several times faster than zlib's, and every byte of a frame goes through it.
find_path(DEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
# Debian's CMake package for libzip fails unless its command-line tools are installed too.
find_path(ZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)

add_library(scree_base STATIC
  field_error.cpp input_file.cpp machine.cpp npy_array.cpp npz_writer.cpp output_file.cpp path_lock.cpp
  quoting.cpp scene_text.cpp suggest.cpp zip_reader.cpp)
target_include_directories(scree_base SYSTEM PRIVATE ${DEFLATE_INCLUDE_DIR} ${ZIP_INCLUDE_DIR})
target_link_libraries(scree_base PUBLIC scree_options scree_threads fmt::fmt PRIVATE ${DEFLATE_LIBRARY} ${ZIP_LIBRARY})
scree_compile_as_one(scree_base)
