# The target carom_llhttp: the system's llhttp. Debian 12 packages it as sources (node-llhttp), later systems as a library.
pkg_check_modules(LLHTTP QUIET IMPORTED_TARGET libllhttp>=8)
if(LLHTTP_FOUND)
  add_library(carom_llhttp ALIAS PkgConfig::LLHTTP)
  return()
endif()

find_path(LLHTTP_SOURCES llhttp.c PATHS ${CMAKE_SYSTEM_PREFIX_PATH} PATH_SUFFIXES share/llhttp)
find_path(LLHTTP_HEADERS llhttp.h PATHS ${CMAKE_SYSTEM_PREFIX_PATH} PATH_SUFFIXES share/include/llhttp share/include)
if(NOT LLHTTP_SOURCES OR NOT LLHTTP_HEADERS)
  message(FATAL_ERROR "llhttp 8 or newer is needed: install libllhttp-dev, or node-llhttp on Debian 12")
endif()
add_library(carom_llhttp STATIC ${LLHTTP_SOURCES}/llhttp.c ${LLHTTP_SOURCES}/api.c ${LLHTTP_SOURCES}/http.c)
target_include_directories(carom_llhttp SYSTEM PUBLIC ${LLHTTP_HEADERS})
# Version 8 is lenient unless it is told otherwise; later ones are always strict.
target_compile_definitions(carom_llhttp PUBLIC LLHTTP_STRICT_MODE=1)
target_compile_options(carom_llhttp PRIVATE -w)
