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

# Each adapter that was installed, found in both ways.
function(add_adapter_users name source)
    string(REPLACE _ - package quadrille-${name})
    find_package(${package} 0.1 QUIET)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${package})
    if(TARGET quadrille::${name} OR TARGET PkgConfig::${name})
        foreach(library quadrille::${name} PkgConfig::${name})
            string(MAKE_C_IDENTIFIER "${library}" program)
            add_executable(${program} ${source})
            target_link_libraries(${program} PRIVATE ${library})
            # The engines' own headers have warnings.
            target_compile_options(${program} PRIVATE -w)
            add_test(NAME ${program} COMMAND ${program})
        endforeach()
    endif()
endfunction()

add_adapter_users(chipmunk chipmunk.c)
add_adapter_users(bullet bullet.cpp)
add_adapter_users(bullet_float64 bullet.cpp)
