# What the engines' adapters share: how one is built on an engine, and how it is installed.

# Adds the library quadrille::NAME from a source file, with the headers in `include`.
function(quadrille_add_adapter name source)
    add_library(quadrille_${name} STATIC "${source}")
    add_library(quadrille::${name} ALIAS quadrille_${name})
    set_target_properties(quadrille_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
    target_include_directories(quadrille_${name} PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
    target_link_libraries(quadrille_${name} PUBLIC quadrille::static)
    if(NOT CMAKE_BUILD_TYPE AND NOT MSVC)
        target_compile_options(quadrille_${name} PRIVATE -O2)
    endif()
    # A parent project's fast maths would remove the tests for NaNs.
    target_compile_options(quadrille_${name} PRIVATE $<IF:$<BOOL:${MSVC}>,/fp:precise,-fno-fast-math>)
endfunction()

# Builds an adapter on an engine that is a target of this build. The engines' own CMake files give their headers and
# definitions to a whole folder, and pass neither on to those who link them.
function(quadrille_use_target name engine)
    get_target_property(folder ${engine} SOURCE_DIR)
    get_directory_property(definitions DIRECTORY "${folder}" COMPILE_DEFINITIONS)
    list(FILTER definitions INCLUDE REGEX "^(BT|CP)_")
    target_compile_definitions(quadrille_${name} PUBLIC ${definitions})
    target_include_directories(quadrille_${name} SYSTEM PUBLIC "$<TARGET_PROPERTY:${engine},INCLUDE_DIRECTORIES>")
    target_link_libraries(quadrille_${name} PUBLIC ${engine} ${ARGN})
endfunction()

# Builds an adapter on an engine's files, and installs it as the package quadrille-NAME, which names those files.
function(quadrille_use_files name)
    cmake_parse_arguments(PARSE_ARGV 1 engine "" "INCLUDE;DEFINE" "LIBRARIES")
    target_compile_definitions(quadrille_${name} PUBLIC ${engine_DEFINE})
    target_include_directories(quadrille_${name} SYSTEM PUBLIC "${engine_INCLUDE}")
    target_link_libraries(quadrille_${name} PUBLIC ${engine_LIBRARIES})

    string(REPLACE _ - package "quadrille-${name}")
    list(TRANSFORM engine_DEFINE PREPEND " -D")
    list(TRANSFORM engine_LIBRARIES REPLACE "^(.*)/(lib)?([^/.]*)[^/]*$" "-L\"\\1\" -l\\3" OUTPUT_VARIABLE engine_flags)
    list(JOIN engine_flags " " engine_flags)
    configure_file("${quadrille_SOURCE_DIR}/cmake/adapter.pc.in" ${package}.pc @ONLY)
    configure_file("${quadrille_SOURCE_DIR}/cmake/adapter-config.cmake.in" package/${package}-config.cmake @ONLY)
    write_basic_package_version_file(package/${package}-config-version.cmake COMPATIBILITY SameMinorVersion)

    set(folder "${CMAKE_INSTALL_LIBDIR}/cmake/${package}")
    set(made "${CMAKE_CURRENT_BINARY_DIR}/package/${package}")
    install(TARGETS quadrille_${name} EXPORT ${package}-targets)
    install(EXPORT ${package}-targets NAMESPACE quadrille:: DESTINATION "${folder}")
    install(FILES "${made}-config.cmake" "${made}-config-version.cmake" DESTINATION "${folder}")
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${package}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
    install(DIRECTORY include/ TYPE INCLUDE)
endfunction()

# Adds a test's or a benchmark's program.
function(quadrille_add_program name source)
    add_executable(${name} "${source}")
    target_compile_options(${name} PRIVATE -O2)
    target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()
