find_package(rapidcheck REQUIRED)

# In a unity build GCC takes each source file for a header, and objects to members from an anonymous namespace.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(graft_test_support STATIC ${support_sources})
target_link_libraries(graft_test_support PUBLIC graft_model Qt6::Test rapidcheck)

# Each NAME_test.cpp below tests/PART is one Qt Test suite. A part's suites share the program PART_tests, whose first
# argument chooses one. Further arguments here are the libraries that it links.
function(graft_add_suites part main)
    file(GLOB_RECURSE suites CONFIGURE_DEPENDS ${part}/*_test.cpp)
    add_executable(${part}_tests support/main/${main}.cpp ${suites})
    # Beside the layout helper, where it is looked for.
    set_target_properties(${part}_tests PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    target_link_libraries(${part}_tests PRIVATE graft_test_support ${ARGN})
    target_precompile_headers(${part}_tests PRIVATE <model/proto/containers.pb.h> <QTest> <QTemporaryDir> <functional>
        <map> <set> <stop_token>)
    graft_generate_for_lint(${part}_tests)
    foreach(suite IN LISTS suites)
        get_filename_component(name ${suite} NAME_WE)
        add_test(NAME ${name} COMMAND ${part}_tests ${name})
        set_tests_properties(${name} PROPERTIES TIMEOUT 300 LABELS ${part}
            ENVIRONMENT "QT_QPA_PLATFORM=offscreen;RC_PARAMS=seed=1")
    endforeach()
endfunction()

file(GLOB driver_sources CONFIGURE_DEPENDS support/window/*.cpp)
add_library(graft_window_driver STATIC ${driver_sources})
target_link_libraries(graft_window_driver PUBLIC graft_test_support graft_ui)

graft_add_suites(model console)
graft_add_suites(layout console graft_layout)
graft_add_suites(ui window graft_window_driver Qt6::Svg)
graft_add_suites(app window graft_window_driver graft_app)
target_compile_definitions(model_tests PRIVATE GRAFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_definitions(app_tests PRIVATE GRAFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Without the widgets, whose own threads ThreadSanitizer cannot follow.
graft_add_suites(threads console graft_layout)
target_sources(threads_tests PRIVATE ${PROJECT_SOURCE_DIR}/ui/document/job_runner.cpp)

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(graft-bench ${bench_sources})
target_link_libraries(graft-bench PRIVATE graft_allocator graft_app)
add_executable(graft-parse bench/parse/main.cpp)
target_link_libraries(graft-parse PRIVATE graft_schema)
add_dependencies(graft-bench graft-parse)
set_target_properties(graft-bench graft-parse PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(GRAFT_FUZZ)
    add_subdirectory(fuzz)
endif()
