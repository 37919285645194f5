graft_add_part(graft_ui)
set_target_properties(graft_ui PROPERTIES AUTOMOC ON)
graft_generate_for_lint(graft_ui)
target_link_libraries(graft_ui PUBLIC graft_layout Qt6::Widgets PRIVATE Qt6::Svg)
target_precompile_headers(graft_ui PRIVATE <model/proto/containers.pb.h> <QtWidgets> <functional> <map> <set> <span>
    <stop_token> <thread>)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB bundled CONFIGURE_DEPENDS ${resources}/icons/*.svg ${resources}/samples/*.pb
    ${resources}/samples/*.zip)
qt_add_resources(graft_ui bundled PREFIX / BASE ${resources} FILES ${bundled})
file(GLOB manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/images/*.png)
qt_add_resources(graft_ui manual PREFIX / BASE ${PROJECT_SOURCE_DIR} FILES ${manual})
