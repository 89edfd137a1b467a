# Runs cargo, and makes and installs the shared library. It sets `shared_name` to the file that programs load, and
# `link_name` to the one that they are linked with.
#
# Cargo's files are named quadrille_ffi, since quadrille is the Rust library. Ours take that name, but for the DLL,
# whose name is written in its import library.

set(cargo_static "${cargo_out}/${CMAKE_STATIC_LIBRARY_PREFIX}quadrille_ffi${CMAKE_STATIC_LIBRARY_SUFFIX}")
# While the major version is 0, a new minor one may change the binary interface.
set(interface "${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}")

if(WIN32)
    set(shared_name quadrille_ffi.dll)
    set(cargo_shared quadrille_ffi.dll)
    set(link_name "${CMAKE_STATIC_LIBRARY_PREFIX}quadrille.dll${CMAKE_STATIC_LIBRARY_SUFFIX}")
    string(REPLACE quadrille quadrille_ffi cargo_import "${link_name}")
    set(make_link copy_if_different "${cargo_out}/${cargo_import}" "${link_name}")
    install(PROGRAMS "${PROJECT_BINARY_DIR}/${shared_name}" TYPE BIN)
else()
    set(link_name "libquadrille${CMAKE_SHARED_LIBRARY_SUFFIX}")
    set(cargo_shared "libquadrille_ffi${CMAKE_SHARED_LIBRARY_SUFFIX}")
    if(APPLE)
        set(shared_name "libquadrille.${interface}.dylib")
        set(soname "@rpath/${shared_name}")
        list(APPEND rustc_flags -C "link-arg=-Wl,-install_name,${soname}")
    else()
        set(shared_name "${link_name}.${interface}")
        set(soname "${shared_name}")
        list(APPEND rustc_flags -C "link-arg=-Wl,-soname,${soname}")
    endif()
    set(make_link create_symlink "${shared_name}" "${link_name}")
    install(PROGRAMS "${PROJECT_BINARY_DIR}/${shared_name}" TYPE LIB)
endif()
install(FILES "${PROJECT_BINARY_DIR}/${link_name}" TYPE LIB)

add_custom_target(quadrille_cargo ALL
    COMMAND "${QUADRILLE_CARGO}" rustc --release --lib --manifest-path "${PROJECT_SOURCE_DIR}/Cargo.toml"
        --target-dir "${QUADRILLE_CARGO_DIR}" ${cargo_flags} -- ${rustc_flags}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${cargo_out}/${cargo_shared}" "${shared_name}"
    COMMAND "${CMAKE_COMMAND}" -E ${make_link}
    BYPRODUCTS "${cargo_static}" "${shared_name}" "${link_name}"
    USES_TERMINAL VERBATIM)
