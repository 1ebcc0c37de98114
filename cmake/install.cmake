# The headers, and the package that find_package(decant) reads.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/decant)

write_basic_package_version_file(decant-config-version.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY include/decant TYPE INCLUDE)
install(EXPORT decant NAMESPACE decant:: FILE decant-targets.cmake DESTINATION ${package_folder})
install(FILES cmake/decant-config.cmake cmake/dependencies.cmake
  ${PROJECT_BINARY_DIR}/decant-config-version.cmake DESTINATION ${package_folder})
