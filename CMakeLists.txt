cmake_minimum_required(VERSION 3.25)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of optimised builds")
project(Graft VERSION 0.2.0 DESCRIPTION "A desktop editor for TensorFlow graphs" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(GRAFT_FUZZ "Build the fuzzers, which need Clang" OFF)
include(CTest)
include(GNUInstallDirs)

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Gui Widgets Svg Test)
# Newer releases need Abseil, which only their own package file says. Debian 12's has none.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
    find_package(Protobuf MODULE REQUIRED)
endif()
find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

# Without this sloppiness ccache skips whatever uses a precompiled header. With the base folder, clones share results.
find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
        CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
    add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers -Wno-sign-compare)
# GCC 12 reports impossible overlaps inside std::string's operator+ (GCC bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# Clang 19 blames callers of std::stable_sort for a deprecation inside libstdc++ 12.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
add_compile_definitions(QT_NO_KEYWORDS)
# The moc of Qt 6.4 fails on libstdc++'s headers unless it has read their configuration first, which this small
# header brings in. It is named by its path, or Ninja would miss it and run moc at every build.
set(CMAKE_AUTOMOC_MOC_OPTIONS --include ${PROJECT_SOURCE_DIR}/model/base/error.h)

# Only the check below reads the intermediate code that the parts carry.
add_link_options($<$<CXX_COMPILER_ID:GNU>:-fno-lto>)

# One of the four parts: a library of every source below the current folder, but for EXCLUDE.
function(graft_add_part name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    if(arg_EXCLUDE)
        list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
    endif()
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_compile_options(${name} PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-flto;-ffat-lto-objects>")
endfunction()

# The sources that must exist before clang-tidy can read the rest.
add_custom_target(graft_generated)
function(graft_generate_for_lint target)
    set_target_properties(${target} PROPERTIES AUTOGEN_ORIGIN_DEPENDS OFF)
    add_dependencies(graft_generated ${target}_autogen)
endfunction()

add_subdirectory(model)
add_subdirectory(layout)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(resources)
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()

# Two types of one name link without a word, and then share their inline functions. GCC sees that when it merges the
# parts' intermediate code, which takes seconds as long as no machine code is made from it.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(parts graft_app graft_ui graft_layout graft_model)
    list(TRANSFORM parts REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
    add_custom_command(OUTPUT merged-parts.o DEPENDS ${parts} COMMENT "Checking that each type has one definition"
        COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -flto -flinker-output=rel -Werror=odr -Werror=lto-type-mismatch
                -Wl,--whole-archive ${archives} -o merged-parts.o)
    add_custom_target(graft_one_definition ALL DEPENDS merged-parts.o)
endif()

install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/graft)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME graft)
set(CPACK_PACKAGE_CONTACT "The Graft project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It shows what depends on what, replaces inputs, and saves graphs that TensorFlow runs.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded at run time, where dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-dejavu-core")
include(CPack)
