graft_add_part(graft_app EXCLUDE "/(main|allocator)\\.cpp$")
set_target_properties(graft_app PROPERTIES AUTOMOC ON)
graft_generate_for_lint(graft_app)
target_link_libraries(graft_app PUBLIC graft_ui)
target_compile_definitions(graft_app PRIVATE GRAFT_VERSION="${PROJECT_VERSION}")
target_precompile_headers(graft_app PRIVATE <model/proto/containers.pb.h> <QJsonArray> <QJsonObject> <QMainWindow> <functional>
    <iostream> <map> <set> <stop_token>)

# The sanitizers bring their own.
add_library(graft_allocator INTERFACE)
if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize")
    find_package(mimalloc REQUIRED)
    target_sources(graft_allocator INTERFACE allocator.cpp)
    target_link_libraries(graft_allocator INTERFACE mimalloc)
endif()

add_executable(graft main.cpp)
target_link_libraries(graft PRIVATE graft_allocator graft_app)
set_target_properties(graft PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS graft)
