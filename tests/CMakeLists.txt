# Tests, fuzzers and benchmarks are found by their place and name: adding one is adding a file.
# Each may reach into the core, and into any layer that is built.
add_library(under_test INTERFACE)
target_include_directories(under_test INTERFACE ${PROJECT_SOURCE_DIR}/core .)
target_compile_definitions(under_test INTERFACE TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(under_test INTERFACE carom_core Threads::Threads m)

# What a program that uses the layers above the core must give them.
if(CAROM_SERVER)
  add_library(test_host INTERFACE)
  target_sources(test_host INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/support/sha256.c)
  target_link_libraries(test_host INTERFACE PkgConfig::CRYPTO)
endif()

# tests/LAYER/**.c becomes the Criterion program LAYER_tests.
function(add_layer_tests layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.c)
  if(sources AND TARGET carom_${layer})
    add_executable(${layer}_tests ${sources})
    target_link_libraries(${layer}_tests PRIVATE carom_${layer} under_test PkgConfig::CRITERION ${ARGN})
    add_test(NAME ${layer} COMMAND ${layer}_tests)
    # Criterion passes a test that leaks unless the sanitizer aborts.
    set_tests_properties(${layer} PROPERTIES ENVIRONMENT ASAN_OPTIONS=abort_on_error=1)
  endif()
endfunction()

if(CAROM_TESTS)
  pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
  add_layer_tests(core)
  add_layer_tests(protocol test_host)
  add_layer_tests(simulation test_host)
  add_layer_tests(server test_host)
endif()

if(CAROM_SERVER AND (CAROM_TESTS OR CAROM_FUZZ))
  # Without libFuzzer the fuzzers are still compiled, so that they cannot rot.
  file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*_fuzzer.c)
  foreach(source IN LISTS fuzzers)
    cmake_path(GET source STEM name)
    if(CAROM_FUZZ)
      add_executable(${name} ${source})
      target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    else()
      add_library(${name} OBJECT ${source})
    endif()
    target_link_libraries(${name} PRIVATE carom_server test_host under_test)
  endforeach()
endif()

if(CAROM_SERVER AND CAROM_TESTS)
  add_executable(packed_histories stream/packed_histories.c)
  target_link_libraries(packed_histories PRIVATE carom_protocol under_test)
endif()

if(CAROM_SERVER AND (CAROM_TESTS OR CAROM_BENCHMARKS))
  # bench/NAME_bench.c, with any bench/NAME/*.c, becomes the program NAME_bench.
  file(GLOB benchmarks CONFIGURE_DEPENDS bench/*_bench.c)
  foreach(source IN LISTS benchmarks)
    cmake_path(GET source STEM name)
    string(REGEX REPLACE "_bench$" "" folder ${name})
    file(GLOB parts CONFIGURE_DEPENDS bench/${folder}/*.c)
    add_executable(${name} ${source} ${parts})
    target_link_libraries(${name} PRIVATE carom_server test_host under_test)
  endforeach()
endif()
if(CAROM_BENCHMARKS)
  add_subdirectory(bench/peers)
endif()
