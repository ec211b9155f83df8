# Debian's Bullet and FCL, as programs that the benchmarks run beside carom.
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra")

pkg_check_modules(BULLET REQUIRED IMPORTED_TARGET bullet jansson)
add_executable(bullet bullet.cpp)
target_link_libraries(bullet PRIVATE PkgConfig::BULLET)

find_package(fcl REQUIRED)
add_executable(fcl_peer fcl.cpp)
target_link_libraries(fcl_peer PRIVATE fcl)
set_target_properties(fcl_peer PROPERTIES OUTPUT_NAME fcl)
