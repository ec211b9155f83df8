# carom::core, the library that other programs link: libcarom.a, or libcarom.so with BUILD_SHARED_LIBS.
# The core is linked into one object in which only carom_* stays global, so its inner names cannot meet a user's.
include(GNUInstallDirs)

set_target_properties(carom_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(carom_core PRIVATE -fno-semantic-interposition)

add_custom_command(
  OUTPUT carom.o
  COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:carom_core> -o carom.o
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=carom_* carom.o
  DEPENDS carom_core
  COMMENT "Hiding the core's inner symbols"
  VERBATIM)

pkg_check_modules(CAROM_QHULL REQUIRED IMPORTED_TARGET qhull_r)
add_library(carom_library carom.o)
add_library(carom::core ALIAS carom_library)
set_target_properties(
  carom_library
  PROPERTIES OUTPUT_NAME carom EXPORT_NAME core LINKER_LANGUAGE C VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(carom_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>
                                                   $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(carom_library PRIVATE PkgConfig::CAROM_QHULL Threads::Threads m)
