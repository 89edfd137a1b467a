# Builds the C library with cargo, and installs it with its headers and its find_package and pkg-config files.
cmake_minimum_required(VERSION 3.21)
project(quadrille VERSION 0.1.0 DESCRIPTION "A 2D and 3D broad phase" LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

option(QUADRILLE_TESTS "Build the C tests" ${PROJECT_IS_TOP_LEVEL})
option(QUADRILLE_3D "Build the faces with three axes" ON)
option(QUADRILLE_F64 "Build the faces in doubles" ON)
set(QUADRILLE_CARGO_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(QUADRILLE_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED NO_CMAKE_FIND_ROOT_PATH)

set(headers include/quadrille.h)
set(cargo_flags --no-default-features)
if(QUADRILLE_3D)
    list(APPEND headers include/quadrille_3f32.h)
    list(APPEND cargo_flags --features 3d)
endif()
if(QUADRILLE_F64)
    list(APPEND headers include/quadrille_2f64.h)
    list(APPEND cargo_flags --features f64)
endif()
if(QUADRILLE_3D AND QUADRILLE_F64)
    list(APPEND headers include/quadrille_3f64.h)
endif()

include(cmake/rust-target.cmake)
include(cmake/shared-library.cmake)
include(cmake/static-library.cmake)

# The build tree and an installed copy define their targets with the same file.
set(quadrille_include "${PROJECT_SOURCE_DIR}/include")
set(quadrille_lib "${PROJECT_BINARY_DIR}")
set(quadrille_bin "${PROJECT_BINARY_DIR}")
configure_file(cmake/targets.cmake.in quadrille-targets.cmake @ONLY)
include("${PROJECT_BINARY_DIR}/quadrille-targets.cmake")
set_target_properties(quadrille::static quadrille::shared PROPERTIES IMPORTED_GLOBAL TRUE)
add_dependencies(quadrille::static quadrille_static)
add_dependencies(quadrille::shared quadrille_cargo)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/quadrille")
configure_package_config_file(cmake/config.cmake.in package/quadrille-config.cmake
    INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(package/quadrille-config-version.cmake COMPATIBILITY SameMinorVersion)
# The paths in the pkg-config file start from its own folder, so an installed copy can be moved.
file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN system_libraries " -l" system_flags)
configure_file(cmake/quadrille.pc.in package/quadrille.pc @ONLY)

install(FILES ${headers} TYPE INCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/package/quadrille.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES
    "${PROJECT_BINARY_DIR}/package/quadrille-config.cmake"
    "${PROJECT_BINARY_DIR}/package/quadrille-config-version.cmake"
    "${PROJECT_BINARY_DIR}/quadrille-targets.cmake"
    DESTINATION "${package_dir}")

if(QUADRILLE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
include(cmake/adapter.cmake)
if(QUADRILLE_F64)
    add_subdirectory(chipmunk)
endif()
if(QUADRILLE_3D)
    add_subdirectory(bullet)
endif()
