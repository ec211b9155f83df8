pkg_check_modules(ASSIMP REQUIRED IMPORTED_TARGET assimp)
pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET GLOBAL libcrypto)
pkg_check_modules(IMPORT REQUIRED IMPORTED_TARGET draco expat libseccomp libzip)
find_package(meshoptimizer REQUIRED)
pkg_check_modules(JWT REQUIRED IMPORTED_TARGET libjwt>=1.10 libjwt<3)
pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET libuv)
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua>=5.4)
pkg_check_modules(NATS REQUIRED IMPORTED_TARGET libnats)
pkg_check_modules(SSL REQUIRED IMPORTED_TARGET libssl>=3)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
find_library(WSLAY wslay REQUIRED)
include(../cmake/llhttp.cmake)

find_program(NODE NAMES node nodejs REQUIRED)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ../web-client/src/* ../web-client/viewer/* ../demos/*
     ../examples/football/* ../examples/shooter/*)
add_custom_command(
  OUTPUT asset_table.c
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/embed.mjs web asset_table.c ${CAROM_WASM}
  DEPENDS embed.mjs ../web-client/build.mjs ../package-lock.json ${web_sources} carom_wasm ${CAROM_WASM}
  COMMENT "Building the viewer")

# All but main(), so that tests can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(carom_server STATIC ${sources} asset_table.c)
target_link_libraries(carom_server PUBLIC carom_simulation carom_llhttp ${WSLAY} PkgConfig::LIBUV PkgConfig::SQLITE
                                          PkgConfig::ASSIMP PkgConfig::SSL PkgConfig::CRYPTO Threads::Threads)
target_link_libraries(carom_server PUBLIC PkgConfig::NATS PkgConfig::JWT PkgConfig::LUA PkgConfig::IMPORT meshoptimizer::meshoptimizer)

add_executable(carom main.c)
target_link_libraries(carom PRIVATE carom_server)
set_target_properties(carom PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
