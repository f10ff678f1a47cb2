# Apart from the file, since a dump's manifest has the scene's hash and the file is written as a frame is.
add_library(scree_columns STATIC columns.cpp scene_columns.cpp)
target_link_libraries(scree_columns PUBLIC scree_options PRIVATE fmt::fmt)

add_library(scree_checkpoint STATIC checkpoint_file.cpp column_reader.cpp)
target_link_libraries(scree_checkpoint PUBLIC scree_columns scree_generate PRIVATE scree_frames fmt::fmt)
scree_compile_as_one(scree_columns scree_checkpoint)
