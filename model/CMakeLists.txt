set(schema model/proto/graph.proto model/proto/containers.proto model/proto/onnx.proto)
list(TRANSFORM schema PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE schema_files)
set(generated ${PROJECT_BINARY_DIR}/generated)
list(TRANSFORM schema REPLACE "(.*)\\.proto" "${generated}/\\1.pb.cc" OUTPUT_VARIABLE schema_sources)
list(TRANSFORM schema REPLACE "(.*)\\.proto" "${generated}/\\1.pb.h" OUTPUT_VARIABLE schema_headers)
file(MAKE_DIRECTORY ${generated})

add_custom_command(OUTPUT ${schema_sources} ${schema_headers} DEPENDS ${schema_files}
    COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out ${generated} ${schema_files})
add_custom_target(graft_schema_headers DEPENDS ${schema_headers})
add_library(graft_schema STATIC ${schema_sources})
add_dependencies(graft_schema graft_schema_headers)
add_dependencies(graft_generated graft_schema_headers)
target_include_directories(graft_schema SYSTEM PUBLIC ${generated})
target_link_libraries(graft_schema PUBLIC protobuf::libprotobuf)
target_compile_options(graft_schema PRIVATE -w)
set_target_properties(graft_schema PROPERTIES UNITY_BUILD OFF)

# The op table is kept as text, and embedded as binary because every start reads it.
set(op_table ${PROJECT_SOURCE_DIR}/resources/ops.pbtxt)
add_custom_command(OUTPUT ${generated}/ops.pb DEPENDS ${op_table} ${schema_files}
    COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --encode tensorflow.OpList model/proto/graph.proto
            < ${op_table} > ${generated}/ops.pb)

find_library(LEVELDB leveldb REQUIRED)
find_library(ISAL isal REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

graft_add_part(graft_model)
qt_add_resources(graft_model op_table PREFIX / BASE ${generated} OPTIONS --no-compress FILES ${generated}/ops.pb)
file(GLOB patterns CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/patterns/*.txt ${PROJECT_SOURCE_DIR}/resources/targets/*
    ${PROJECT_SOURCE_DIR}/resources/onnx/*)
qt_add_resources(graft_model patterns PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${patterns})
target_link_libraries(graft_model PUBLIC graft_schema Qt6::Core Threads::Threads PRIVATE Qt6::Gui CLI11::CLI11 ZLIB::ZLIB
    LibArchive::LibArchive ${LEVELDB} ${ISAL})
file(RELATIVE_PATH helper_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/graft)
target_compile_definitions(graft_model PRIVATE GRAFT_HELPER_FOLDER="${helper_folder}")
target_precompile_headers(graft_model PRIVATE <model/proto/containers.pb.h> <QString> <algorithm> <functional> <map>
    <optional> <set> <span> <stop_token> <unordered_map> <unordered_set>)
