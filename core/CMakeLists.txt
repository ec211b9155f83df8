pkg_check_modules(QHULL REQUIRED IMPORTED_TARGET qhull_r)
pkg_check_modules(XXHASH REQUIRED libxxhash>=0.8) # only its header is used

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(carom_core STATIC ${sources})
target_include_directories(carom_core PUBLIC include PRIVATE .)
target_include_directories(carom_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
target_link_libraries(carom_core PRIVATE PkgConfig::QHULL Threads::Threads m)
# Nothing reads the floating-point flags, and saying so lets loops that choose between two values be vectorised.
target_compile_options(carom_core PRIVATE -fno-trapping-math)
# Small vectors pass between small functions all through a step: it pays to inline them, and not to pack them into
# registers at every call.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT CAROM_SANITIZE)
  target_compile_options(carom_core PRIVATE -fno-tree-slp-vectorize --param=max-inline-insns-auto=60 --param=max-inline-insns-single=200)
  # GCC would clear and copy small records with string instructions, which are slow to start, or half a register at a time.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    set(strategy vector_loop:512:noalign,libcall:-1:noalign)
    target_compile_options(carom_core PRIVATE -mmemset-strategy=${strategy} -mmemcpy-strategy=${strategy} -mmove-max=256 -mstore-max=256)
  endif()
endif()

# The files in any kernels/ folder are compiled as they are for the portable set, and once more for each wider one.
set(kernels ${sources})
list(FILTER kernels INCLUDE REGEX "/kernels/[^/]+$")
function(add_instruction_set name lanes)
  foreach(kernel ${kernels})
    file(RELATIVE_PATH relative ${CMAKE_CURRENT_SOURCE_DIR} ${kernel})
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${name}/${relative})
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "#define LANES ${lanes}\n#include <${relative}>\n")
    set_source_files_properties(${wrapper} PROPERTIES COMPILE_OPTIONS "${ARGN}")
    target_sources(carom_core PRIVATE ${wrapper})
  endforeach()
endfunction()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_instruction_set(avx2 8 -mavx2)
  add_instruction_set(avx512 16 -mavx512f -mavx512dq -mavx512vl)
endif()

# A snapshot's image is the state as it lies in memory, so it carries a digest of the headers that lay the state out.
set(layout_headers base/id_map.h collision/contacts/contacts.h dynamics/bodies/bodies.h dynamics/bodies/edges.h
  dynamics/grabs/grabs.h dynamics/joints/joints.h snapshot/state_table.c snapshot/world_state.h soft/state/state.h
  vehicle/wheels.h)
list(TRANSFORM layout_headers PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${layout_headers})
set(layout ${PROJECT_VERSION})
foreach(header ${layout_headers})
  file(SHA256 ${header} digest)
  string(SHA256 layout "${layout}${digest}")
endforeach()
string(SUBSTRING ${layout} 0 16 layout)
set_source_files_properties(snapshot/serialize.c PROPERTIES COMPILE_DEFINITIONS CAROM_LAYOUT=0x${layout}U)
