file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(carom_simulation STATIC ${sources})
target_link_libraries(carom_simulation PUBLIC carom_protocol Threads::Threads)
