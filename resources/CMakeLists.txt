set(share ${CMAKE_INSTALL_DATADIR})
install(FILES desktop/graft.desktop DESTINATION ${share}/applications)
install(FILES desktop/graft.xml DESTINATION ${share}/mime/packages)
install(FILES desktop/graft.bash DESTINATION ${share}/bash-completion/completions RENAME graft)
install(FILES icons/graft.svg DESTINATION ${share}/icons/hicolor/scalable/apps)
install(DIRECTORY samples DESTINATION ${share}/graft)

# Graft looks for them beside the layout helper.
foreach(runner graft_runner.py graft_consumers.py graft_runner.js)
    configure_file(runner/${runner} ${PROJECT_BINARY_DIR}/${runner} COPYONLY)
    install(FILES runner/${runner} DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/graft)
endforeach()

set(manual ${CMAKE_CURRENT_BINARY_DIR}/graft.1.gz)
add_custom_command(OUTPUT ${manual} DEPENDS desktop/graft.1
    COMMAND gzip -9nc ${CMAKE_CURRENT_SOURCE_DIR}/desktop/graft.1 > ${manual})
add_custom_target(graft_manual DEPENDS ${manual})
add_dependencies(graft graft_manual)
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
