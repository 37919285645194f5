find_package(PkgConfig REQUIRED)
pkg_check_modules(Graphviz REQUIRED IMPORTED_TARGET libgvc libcgraph)

find_library(GRAPHVIZ_DOT_PLUGIN gvplugin_dot_layout HINTS ${Graphviz_libgvc_LIBDIR} PATH_SUFFIXES graphviz REQUIRED)

add_executable(graft-layout worker/main.cpp)
target_link_libraries(graft-layout PRIVATE PkgConfig::Graphviz ${GRAPHVIZ_DOT_PLUGIN})
set_target_properties(graft-layout PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD OFF
    INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS graft-layout DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/graft)

graft_add_part(graft_layout EXCLUDE "/worker/")
target_link_libraries(graft_layout PUBLIC graft_model)
add_dependencies(graft_layout graft-layout)
target_precompile_headers(graft_layout PRIVATE <model/proto/graph.pb.h> <QRectF> <QString> <algorithm> <functional>
    <map> <numeric> <optional> <set> <span> <stop_token> <unordered_map>)
