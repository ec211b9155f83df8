cmake_minimum_required(VERSION 3.22)
project(carom VERSION 0.1.0 DESCRIPTION "An authoritative physics server" LANGUAGES C)

option(CAROM_SERVER "Build the carom program, and not just the core" ON)
option(CAROM_TESTS "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_POSIX_C_SOURCE=200809L)
# Results are the same to the bit on every machine only if the compiler fuses no multiplications.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Werror)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(core)
if(CAROM_TESTS)
  add_subdirectory(tests)
endif()
