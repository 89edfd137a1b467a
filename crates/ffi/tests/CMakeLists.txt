# The C tests, on the static library, and the test of an installed copy.
set(QUADRILLE_TEST_RUNNER "" CACHE STRING "A command to run the C tests under, as a list, such as valgrind")

include(CheckSymbolExists)
# This function came with glibc 2.33.
check_symbol_exists(mallinfo2 malloc.h QUADRILLE_HAS_GLIBC)

function(add_test_program name)
    add_executable(test_${name} ${ARGN})
    set_target_properties(test_${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
    target_compile_options(test_${name} PRIVATE -O1 -g -ffp-contract=off -Wall -Wextra -Wpedantic -Werror)
    target_link_libraries(test_${name} PRIVATE quadrille::static)
    if(MINGW)
        target_link_libraries(test_${name} PRIVATE pthread -static)
    endif()
endfunction()

function(add_run_test name source)
    add_test_program(${name} ${source})
    add_test(NAME ${name} COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${QUADRILLE_TEST_RUNNER} $<TARGET_FILE:test_${name}>)
endfunction()

foreach(name events faults pass queries threads)
    add_run_test(${name} ${name}.c)
endforeach()

foreach(face 2f32 3f32 2f64 3f64)
    if(face STREQUAL 2f32 OR "include/quadrille_${face}.h" IN_LIST headers)
        add_run_test(face_${face} faces.c)
        target_compile_definitions(test_face_${face} PRIVATE FACE_${face})
    endif()
endforeach()

add_executable(falling_shared ../examples/falling.c)
target_link_libraries(falling_shared PRIVATE quadrille::shared)
# Windows looks for a DLL beside the program.
set_target_properties(falling_shared PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_test(NAME shared COMMAND falling_shared)
set_tests_properties(shared PROPERTIES PASS_REGULAR_EXPRESSION "floor meets ball")

# Valgrind has neither traps nor flush-to-zero, so these run without QUADRILLE_TEST_RUNNER.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|aarch64|arm64)$")
    add_test_program(traps traps.c)
    add_test(NAME traps COMMAND test_traps)
    set_tests_properties(traps PROPERTIES SKIP_RETURN_CODE 77)
    foreach(name events pass queries threads)
        add_test_program(${name}_flushed ${name}.c flush_to_zero.c)
        add_test(NAME ${name}_flushed COMMAND test_${name}_flushed)
    endforeach()
endif()

# Valgrind replaces the heap that the first measures, and does not follow the second's changes of stack.
if(QUADRILLE_HAS_GLIBC)
    add_test_program(memory memory.c)
    add_test(NAME memory COMMAND test_memory)
    add_test_program(fibers fibers.c)
    add_test(NAME fibers COMMAND test_fibers)
endif()

# The rest runs the host's own tools on the libraries.
if(CMAKE_CROSSCOMPILING OR WIN32)
    return()
endif()

add_subdirectory(linking)

set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")
add_test(NAME install COMMAND "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}" --prefix "${prefix}")
add_test(NAME installed COMMAND "${CMAKE_CTEST_COMMAND}"
    --build-and-test "${CMAKE_CURRENT_SOURCE_DIR}/installed" "${CMAKE_CURRENT_BINARY_DIR}/installed"
    --build-generator "${CMAKE_GENERATOR}"
    --build-options "-DCMAKE_PREFIX_PATH=${prefix}"
    --test-command "${CMAKE_CTEST_COMMAND}" --output-on-failure)
set_tests_properties(install PROPERTIES FIXTURES_SETUP prefix)
set_tests_properties(installed PROPERTIES FIXTURES_REQUIRED prefix)
