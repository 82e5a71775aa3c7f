# The C API: a shared library that exports only kith_*. If kith's own libraries are static, it contains them.
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp ../common/*.cpp)
add_library(kith_c SHARED ${sources})
add_library(kith::c ALIAS kith_c)
target_include_directories(kith_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(kith_c PRIVATE ../common)
target_compile_definitions(kith_c PRIVATE KITH_BUILDING_C_API KITH_VERSION="${kith_VERSION}")
target_link_libraries(kith_c PRIVATE kith::kith)
kith_set_warnings(kith_c)
kith_install_library(kith_c)

# Its binary interface only grows, so the name of its file does not follow kith's version.
set_target_properties(kith_c PROPERTIES VERSION 1 SOVERSION 1 WINDOWS_EXPORT_ALL_SYMBOLS OFF)

if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    target_link_options(kith_c PRIVATE LINKER:--version-script=${exports})
    set_property(TARGET kith_c PROPERTY LINK_DEPENDS ${exports})
elseif(APPLE)
    target_link_options(kith_c PRIVATE LINKER:-exported_symbol,_kith_*)
endif()
