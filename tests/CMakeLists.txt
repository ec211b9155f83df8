pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.c)
add_executable(core_tests ${sources})
target_include_directories(core_tests PRIVATE ${PROJECT_SOURCE_DIR}/core .)
target_link_libraries(core_tests PRIVATE carom_core PkgConfig::CRITERION m)
