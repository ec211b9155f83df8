# The core as WebAssembly, with the readers of bodies and joints. CMake has one C compiler to a build, so Clang is
# called by hand.
find_program(WASM_CLANG NAMES clang REQUIRED)
find_path(MSGPACK_HEADERS msgpack.h REQUIRED)
find_path(XXHASH_HEADERS xxhash.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  *.c ../core/*.c ../protocol/base/*.c ../protocol/encoding/*.c ../protocol/schema/*.c ../simulation/scene/*.c)
list(REMOVE_ITEM sources core/base/jobs.c core/geometry/delaunay.c core/geometry/hull_faces.c core/geometry/qhull.c
  protocol/base/file.c)

set(target --target=wasm32-wasi -msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext)
set(flags -std=c17 -O2 -DNDEBUG -ffp-contract=off -fno-math-errno -fno-trapping-math -D_POSIX_C_SOURCE=200809L
  -D_Thread_local= -DCAROM_LAYOUT=0 "-DCAROM_VERSION=\"${PROJECT_VERSION}\""
  -I${CMAKE_CURRENT_SOURCE_DIR}/platform -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/core
  -I${PROJECT_SOURCE_DIR}/core/include)
# The host's headers come last, for those two libraries, whose headers hold all that is used of them.
list(APPEND flags -idirafter ${MSGPACK_HEADERS} -idirafter ${XXHASH_HEADERS})
find_program(WASM_CCACHE ccache)
if(WASM_CCACHE)
  set(launcher ${WASM_CCACHE})
endif()

# Sets `result` to the objects of the sources that follow.
function(compile_wasm result)
  foreach(path ${ARGN})
    string(REPLACE "/" "-" name ${path})
    set(source ${PROJECT_SOURCE_DIR}/${path})
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    list(APPEND made ${object})
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${launcher} ${WASM_CLANG} ${target} ${flags} -MMD -MF ${object}.d -c ${source} -o ${object}
      DEPENDS ${source}
      DEPFILE ${object}.d
      COMMENT "Building WebAssembly object ${path}"
      VERBATIM)
  endforeach()
  set(${result} ${made} PARENT_SCOPE)
endfunction()

compile_wasm(objects ${sources})
set(link ${WASM_CLANG} ${target} -Wl,--strip-all,--stack-first,-z,stack-size=1048576)
set(CAROM_WASM ${CMAKE_CURRENT_BINARY_DIR}/carom.wasm)
set(CAROM_WASM ${CAROM_WASM} PARENT_SCOPE)
add_custom_command(
  OUTPUT ${CAROM_WASM}
  COMMAND ${link} -mexec-model=reactor ${objects} -o ${CAROM_WASM}
  DEPENDS ${objects}
  COMMENT "Linking carom.wasm"
  VERBATIM)
add_custom_target(carom_wasm DEPENDS ${CAROM_WASM})

# For `./dev portable`: the same objects, with the rest of the simulation, as a program that runs whole scenes.
file(GLOB_RECURSE more_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ../protocol/*.c ../simulation/*.c)
list(REMOVE_ITEM more_sources ${sources})
compile_wasm(more_objects ${more_sources} tests/portable/scene_hashes.c)
add_custom_command(
  OUTPUT scene_hashes.wasm
  COMMAND ${link} ${objects} ${more_objects} -o scene_hashes.wasm
  DEPENDS carom_wasm ${objects} ${more_objects}
  VERBATIM)
add_custom_target(scene_hashes_wasm DEPENDS scene_hashes.wasm)

# Never built: it tells editors and linters how to read these two files.
add_library(carom_prediction OBJECT EXCLUDE_FROM_ALL engine.c platform/absent.c)
target_link_libraries(carom_prediction PRIVATE carom_simulation)
