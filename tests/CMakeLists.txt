find_package(rapidcheck REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(graft_test_support STATIC ${support_sources})
target_link_libraries(graft_test_support PUBLIC graft_model Qt6::Test rapidcheck)

# Each NAME_test.cpp below tests/PART is one Qt Test suite. A part's suites share the program PART_tests, whose first
# argument chooses one. Further arguments here are the libraries that it links.
function(graft_add_suites part main)
    file(GLOB_RECURSE suites CONFIGURE_DEPENDS ${part}/*_test.cpp)
    add_executable(${part}_tests support/main/${main}.cpp ${suites})
    set_target_properties(${part}_tests PROPERTIES AUTOMOC ON)
    target_link_libraries(${part}_tests PRIVATE graft_test_support ${ARGN})
    target_precompile_headers(${part}_tests PRIVATE <model/proto/containers.pb.h> <QTest> <QTemporaryDir> <functional>
        <map> <set> <stop_token>)
    graft_generate_for_lint(${part}_tests)
    foreach(suite IN LISTS suites)
        get_filename_component(name ${suite} NAME_WE)
        add_test(NAME ${name} COMMAND ${part}_tests ${name})
        set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "QT_QPA_PLATFORM=offscreen;RC_PARAMS=seed=1")
    endforeach()
endfunction()

graft_add_suites(model console)

if(GRAFT_FUZZ AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/fuzz)
    add_subdirectory(fuzz)
endif()
