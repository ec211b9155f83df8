cmake_minimum_required(VERSION 3.22)
project(bounce LANGUAGES C)

# An installed Carom, or else one built from the repository that CAROM_GIT_URL names.
if(CAROM_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(carom GIT_REPOSITORY ${CAROM_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(carom)
else()
  find_package(carom 0.1 REQUIRED)
endif()

add_executable(bounce bounce.c)
target_link_libraries(bounce PRIVATE carom::core)
