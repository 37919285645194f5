# ASan cannot see a bad index that stays within an arena or a vector's spare room. These assertions can.
target_compile_options(graft_schema PUBLIC -UNDEBUG -D_GLIBCXX_ASSERTIONS)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzzer ${sources})
target_link_libraries(fuzzer PRIVATE graft_test_support)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
