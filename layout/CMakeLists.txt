find_package(PkgConfig REQUIRED)
pkg_check_modules(Graphviz REQUIRED IMPORTED_TARGET libgvc libcgraph)

add_executable(graft-layout worker/main.cpp)
target_link_libraries(graft-layout PRIVATE PkgConfig::Graphviz)
set_target_properties(graft-layout PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD OFF)
install(TARGETS graft-layout DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/graft)

graft_add_part(graft_layout EXCLUDE "/worker/")
target_link_libraries(graft_layout PUBLIC graft_model)
add_dependencies(graft_layout graft-layout)
target_precompile_headers(graft_layout PRIVATE <model/proto/graph.pb.h> <QRectF> <QString> <algorithm> <functional>
    <map> <numeric> <optional> <set> <span> <stop_token> <unordered_map>)
