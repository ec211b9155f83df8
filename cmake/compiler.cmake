# The language, the warnings and the sanitizers, for every target.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_POSIX_C_SOURCE=200809L CAROM_VERSION="${PROJECT_VERSION}")

# Results are the same to the bit on every machine only if the compiler fuses no multiplications.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow)

# Warnings are errors in a build with tests, on the compilers that CI has: a newer one's must stop nobody.
if(CAROM_TESTS AND "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}" MATCHES "^(GNU 12|Clang 14)\\.")
  add_compile_options(-Werror)
endif()

# Whatever is built to find faults has its assertions, even when it is optimised.
if(CAROM_TESTS OR CAROM_FUZZ OR CAROM_SANITIZE)
  add_compile_options(-UNDEBUG)
endif()

if(CAROM_SANITIZE)
  add_compile_definitions(CAROM_SANITIZED)
  add_compile_options(-fsanitize=${CAROM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1)
  add_link_options(-fsanitize=${CAROM_SANITIZE})
endif()
if(CAROM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()
