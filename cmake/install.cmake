# What is installed beside the program and its libraries.

# The program writes its own man page and completion, from its table of commands.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT decant.1 decant.bash DEPENDS decant VERBATIM
    COMMAND decant --man-page > decant.1
    COMMAND decant --completion > decant.bash)
  add_custom_target(reference ALL DEPENDS decant.1 decant.bash)
  install(FILES ${PROJECT_BINARY_DIR}/decant.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${PROJECT_BINARY_DIR}/decant.bash RENAME decant
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

# demo.sh builds the checkout that it lies in.
install(DIRECTORY jobs DESTINATION ${CMAKE_INSTALL_DATADIR}/decant USE_SOURCE_PERMISSIONS
  PATTERN demo.sh EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)

# The headers, and the package that find_package(decant) reads.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/decant)

write_basic_package_version_file(decant-config-version.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY include/decant TYPE INCLUDE)
install(EXPORT decant NAMESPACE decant:: FILE decant-targets.cmake DESTINATION ${package_folder})
install(FILES cmake/decant-config.cmake cmake/dependencies.cmake
  ${PROJECT_BINARY_DIR}/decant-config-version.cmake DESTINATION ${package_folder})
