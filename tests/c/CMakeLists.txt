# The test of the C API. It is part of kith's build, and is also a user's project in C alone, which `tools/dev` builds
# against the installed package.
if(NOT TARGET kith::c)
    cmake_minimum_required(VERSION 3.22)
    project(c_consumer LANGUAGES C)
    enable_testing()
    find_package(kith REQUIRED COMPONENTS c)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c ../compatibility/*.c)
add_executable(kith_c_tests ${sources})
if(COMMAND kith_use_c_api)
    kith_use_c_api(kith_c_tests)
    kith_add_library_test(c_api kith_c_tests)
else()
    target_link_libraries(kith_c_tests PRIVATE kith::c)
    add_test(NAME c_api COMMAND kith_c_tests)
endif()

if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    add_test(NAME c_api_exports COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:kith::c>
        -DINCLUDE=$<TARGET_PROPERTY:kith::c,INTERFACE_INCLUDE_DIRECTORIES> -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
endif()
