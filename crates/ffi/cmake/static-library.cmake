# Makes and installs the static library `static_name` from cargo's archive, exporting only the headers' functions.
#
# Cargo's archive exports all of Rust's runtime, with its own cbrt, sqrt and others, which a program would take in
# place of libm's. So the parts that we use are linked into one object, whose other symbols are then made local.

set(static_name "${CMAKE_STATIC_LIBRARY_PREFIX}quadrille${CMAKE_STATIC_LIBRARY_SUFFIX}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(quadrille_functions "")
foreach(header IN LISTS headers)
    file(STRINGS "${header}" declarations REGEX "^[A-Za-z].*[ *]qd_[a-z0-9_]+\\(")
    string(REGEX MATCHALL "qd_[a-z0-9_]+" names "${declarations}")
    list(APPEND quadrille_functions ${names})
endforeach()

# What Rust's standard library needs, as `rustc --print native-static-libs` lists it.
if(WIN32)
    set(system_libraries kernel32 ntdll userenv ws2_32 dbghelp)
elseif(ANDROID)
    set(system_libraries m dl)
else()
    set(system_libraries pthread m ${CMAKE_DL_LIBS})
endif()

if(APPLE)
    # The compiler tells the linker the architecture and the system's version. With -r, Apple's linker makes
    # local whatever is not exported.
    list(TRANSFORM quadrille_functions PREPEND "-Wl,-u,_" OUTPUT_VARIABLE roots)
    list(TRANSFORM CMAKE_OSX_ARCHITECTURES PREPEND "-arch;" OUTPUT_VARIABLE architectures)
    set(make_object
        COMMAND "${CMAKE_C_COMPILER}" ${architectures} -r -nostdlib -Wl,-S ${roots} "-Wl,-exported_symbol,_qd_*"
            "${cargo_static}" -o quadrille.o)
else()
    list(TRANSFORM quadrille_functions PREPEND "--undefined=" OUTPUT_VARIABLE roots)
    set(make_object
        COMMAND "${CMAKE_LINKER}" -r --gc-sections ${roots} "${cargo_static}" -o quadrille.o
        COMMAND "${CMAKE_OBJCOPY}" --wildcard "--keep-global-symbol=qd_*"
            # The linker leaves the imports of the code that it dropped, and no longer marks them as optional, so
            # they must go. The names of Rust's functions stay, for profilers.
            --strip-unneeded "--keep-symbol=_R*" "--keep-symbol=_ZN*"
            # A program keeps one section group of each name, so another Rust library's could displace ours.
            --remove-section=.group
            # Bitcode that nothing reads.
            --remove-section=.llvmbc --remove-section=.llvmcmd
            quadrille.o)
endif()

if(WIN32)
    # Microsoft's linker cannot merge objects, so on Windows this is cargo's archive as it is.
    set(make_archive COMMAND "${CMAKE_COMMAND}" -E copy "${cargo_static}" "${static_name}")
else()
    set(make_archive ${make_object}
        COMMAND "${CMAKE_COMMAND}" -E rm -f "${static_name}"
        COMMAND "${CMAKE_AR}" rcs "${static_name}" quadrille.o
        BYPRODUCTS quadrille.o)
endif()

add_custom_command(OUTPUT "${static_name}" ${make_archive}
    DEPENDS "${cargo_static}" "${CMAKE_CURRENT_LIST_FILE}"
    VERBATIM)
add_custom_target(quadrille_static ALL DEPENDS "${static_name}")
add_dependencies(quadrille_static quadrille_cargo)
install(FILES "${PROJECT_BINARY_DIR}/${static_name}" TYPE LIB)
