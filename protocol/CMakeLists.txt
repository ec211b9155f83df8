pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET msgpack-c msgpack)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(carom_protocol STATIC ${sources})
# Of the core's inside, the layers above use base/ alone: its arrays, hash table and errors.
target_include_directories(carom_protocol PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(carom_protocol PUBLIC carom_core PkgConfig::MSGPACK Threads::Threads m)
