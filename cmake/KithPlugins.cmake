# kith_add_plugin(<name> HOST <executable> SOURCES <file>...)
#
# Makes <name>.so, which the host can dlopen and really unload. It has no kith of its own, and calls the host's. This
# needs a platform with ELF binaries, such as Linux.
function(kith_add_plugin name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "HOST" "SOURCES")
    if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
        message(FATAL_ERROR "kith_add_plugin needs ELF binaries. Elsewhere, link host and plugin with a shared kith.")
    endif()
    add_library(${name} MODULE ${arg_SOURCES})
    set_target_properties(${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    target_compile_features(${name} PRIVATE cxx_std_20)
    # Hidden or not, g++ makes some statics of the standard library unique, which can keep dlclose from unloading.
    target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)

    set(archives "")
    foreach(module IN ITEMS core relations query serialization changes systems)
        target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:kith::${module},INTERFACE_INCLUDE_DIRECTORIES>)
        get_target_property(kind kith::${module} TYPE)
        if(kind STREQUAL "STATIC_LIBRARY")
            string(APPEND archives ",$<TARGET_FILE:kith::${module}>")
        else()
            target_link_libraries(${name} PRIVATE kith::${module})
        endif()
    endforeach()

    # The host exports all of kith, as a later build of the plugin may call what no code does now.
    target_link_libraries(${arg_HOST} PRIVATE kith::kith kith::systems ${CMAKE_DL_LIBS})
    set_target_properties(${arg_HOST} PROPERTIES ENABLE_EXPORTS ON)
    if(archives)
        target_link_options(${arg_HOST} PRIVATE "-Wl,--whole-archive${archives},--no-whole-archive")
    endif()
endfunction()
