# Warnings for kith's own targets. They are private, so users inherit none.
function(kith_set_warnings target)
    if(MSVC)
        target_compile_options(${target} PRIVATE /W4 /utf-8 $<$<BOOL:${KITH_WERROR}>:/WX>)
    else()
        target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
            -Wno-missing-field-initializers $<$<BOOL:${KITH_WERROR}>:-Werror>)
        # clang reports a deprecated call inside libstdc++ 12's own std::stable_sort. g++ still checks kith's calls.
        target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
    endif()
    # In a unity build, g++ takes a source's anonymous namespace for a header's.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
    # When optimising, g++ 12 misjudges every `"text" + std::string`, and strings in nested aggregates.
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
        target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict;-Wno-maybe-uninitialized>")
    endif()
endfunction()

# Links those of the given targets that this build has. `scope` is PUBLIC, PRIVATE or INTERFACE.
function(kith_link_available target scope)
    foreach(library IN LISTS ARGN)
        if(TARGET ${library})
            target_link_libraries(${target} ${scope} ${library})
        endif()
    endforeach()
endfunction()

# Compiles `target` with header-only libraries that its users never see, not even in a static package.
function(kith_use_privately target)
    foreach(library IN LISTS ARGN)
        target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${library}>)
    endforeach()
endfunction()

# Installs kith_<name> as kith::<name>, with the calling folder's include/.
function(kith_install_library target)
    string(REGEX REPLACE "^kith_" "" name ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} VERSION ${kith_VERSION}
        SOVERSION ${kith_VERSION_MAJOR}.${kith_VERSION_MINOR} WINDOWS_EXPORT_ALL_SYMBOLS ON DEFINE_SYMBOL "")
    if(NOT KITH_INSTALL)
        return()
    endif()
    kith_find_libraries_from(${target} ${CMAKE_INSTALL_FULL_LIBDIR})
    install(TARGETS ${target} EXPORT kith-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/include)
        install(DIRECTORY include/ TYPE INCLUDE)
    endif()
endfunction()

# Installs an executable.
function(kith_install_program target)
    if(KITH_INSTALL)
        kith_find_libraries_from(${target} ${CMAKE_INSTALL_FULL_BINDIR})
        install(TARGETS ${target})
    endif()
endfunction()

# Lets `target`, once installed in `folder`, find kith's shared libraries wherever the package is moved.
function(kith_find_libraries_from target folder)
    if(BUILD_SHARED_LIBS AND NOT DEFINED CMAKE_INSTALL_RPATH)
        file(RELATIVE_PATH to_libraries ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
        set_target_properties(${target} PROPERTIES
            INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${to_libraries}")
    endif()
endfunction()

# Lets a static library go into a shared one, such as the C API's or a user's plugin. The compiler is told that nothing
# replaces kith's functions at run time, so it inlines and calls them as it would in a program.
function(kith_make_position_independent target)
    get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
    if(has_shared_libraries AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND NOT BUILD_SHARED_LIBS)
        set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
        target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-semantic-interposition>)
    endif()
endfunction()

# Makes and installs kith::<name> from the calling folder's src/ and include/. DEPENDS names the modules that it may
# include, and USES the header-only libraries that its sources need.
function(kith_add_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DEPENDS;USES")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
    add_library(kith_${name} ${sources})
    add_library(kith::${name} ALIAS kith_${name})
    target_compile_features(kith_${name} PUBLIC cxx_std_20)
    target_include_directories(kith_${name}
        PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
        PRIVATE src)
    list(TRANSFORM arg_DEPENDS PREPEND kith::)
    target_link_libraries(kith_${name} PUBLIC ${arg_DEPENDS})
    kith_use_privately(kith_${name} ${arg_USES})
    kith_set_warnings(kith_${name})
    kith_make_position_independent(kith_${name})
    kith_install_library(kith_${name})
endfunction()
