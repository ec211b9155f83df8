# `cmake --install`: the program with its systemd unit, and the core with its headers, CMake package and pkg-config
# file. `cpack`: a .deb.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/carom)
install(TARGETS carom_library EXPORT carom-targets)
install(DIRECTORY core/include/carom TYPE INCLUDE)
install(EXPORT carom-targets NAMESPACE carom:: DESTINATION ${package_folder})
write_basic_package_version_file(carom-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/carom-config.cmake ${PROJECT_BINARY_DIR}/carom-config-version.cmake DESTINATION ${package_folder})

# Relative to the file itself, so that the prefix can be chosen at install time.
file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/carom.pc.in carom.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/carom.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES LICENSE TYPE DOC RENAME copyright)
if(NOT CAROM_SERVER)
  return()
endif()
install(TARGETS carom)
install(FILES packaging/carom.service DESTINATION lib/systemd/system)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Carom authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Hosts rigid and soft body worlds and streams them to browsers.\nThe physics core is included as a C library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/postinst ${PROJECT_SOURCE_DIR}/packaging/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libqhull-dev, pkg-config")
include(CPack)
