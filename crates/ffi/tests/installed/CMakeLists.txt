# A user's project: builds the example as C99 and as C++17, on an installed copy found in each way.
cmake_minimum_required(VERSION 3.21)
project(user C CXX)
enable_testing()

find_package(quadrille 0.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(by_pkg_config REQUIRED IMPORTED_TARGET quadrille)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
# Otherwise the header is a system one, whose warnings are hidden.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

foreach(language c cpp)
    configure_file(../../examples/falling.c falling.${language} COPYONLY)
    foreach(library quadrille::static quadrille::shared PkgConfig::by_pkg_config)
        string(MAKE_C_IDENTIFIER "${language}_${library}" name)
        add_executable(${name} "${PROJECT_BINARY_DIR}/falling.${language}")
        target_link_libraries(${name} PRIVATE ${library})
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "^frame 5, contact 0: floor meets ball\n$")
    endforeach()
endforeach()
