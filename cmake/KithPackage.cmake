# The CMake package, the pkg-config files and the CPack archive. They all still work after the prefix is moved.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kith)
install(EXPORT kith-targets NAMESPACE kith:: DESTINATION ${package_folder})
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/kith-config.cmake.in kith-config.cmake
    INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(kith-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
    ${PROJECT_BINARY_DIR}/kith-config.cmake
    ${PROJECT_BINARY_DIR}/kith-config-version.cmake
    ${CMAKE_CURRENT_LIST_DIR}/KithFindHttplib.cmake
    ${CMAKE_CURRENT_LIST_DIR}/KithPlugins.cmake
    DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/kith.pc.in kith.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kith.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
if(TARGET kith::c)
    configure_file(${CMAKE_CURRENT_LIST_DIR}/kith-c.pc.in kith-c.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/kith-c.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/kith)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_PACKAGE_VENDOR "the kith authors")
    set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
    set(CPACK_SOURCE_GENERATOR TGZ)
    set(CPACK_SOURCE_IGNORE_FILES "/[.]git" "^${PROJECT_SOURCE_DIR}/build/" "cache_*/")
    set(CPACK_VERBATIM_VARIABLES ON)
    include(CPack)
endif()
