add_library(scree_app_common STATIC console.cpp frame_schedule.cpp pacing.cpp text.cpp)
target_link_libraries(scree_app_common PUBLIC scree_base)
scree_compile_as_one(scree_app_common)
