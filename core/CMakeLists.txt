pkg_check_modules(QHULL REQUIRED IMPORTED_TARGET qhull_r)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(carom_core STATIC ${sources})
target_include_directories(carom_core PUBLIC include PRIVATE .)
target_link_libraries(carom_core PRIVATE PkgConfig::QHULL Threads::Threads m)
# Nothing reads the floating-point flags, and saying so lets loops that choose between two values be vectorised.
target_compile_options(carom_core PRIVATE -fno-trapping-math)
