include(CMakeFindDependencyMacro)
find_dependency(quadrille HINTS "${CMAKE_CURRENT_LIST_DIR}/../quadrille")
include("${CMAKE_CURRENT_LIST_DIR}/quadrille-chipmunk-targets.cmake")
