# A user's project, which `tools/dev consumers` builds outside the checkout: from the installed package, or from
# KITH_GIT_URL at KITH_GIT_TAG.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
enable_testing()

if(KITH_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(kith GIT_REPOSITORY ${KITH_GIT_URL} GIT_TAG ${KITH_GIT_TAG})
    FetchContent_MakeAvailable(kith)
    foreach(target kith_cli kith-bench-plain kith_test_main)
        if(TARGET ${target})
            message(FATAL_ERROR "As a subproject, kith should not build ${target}")
        endif()
    endforeach()
else()
    find_package(kith REQUIRED)
endif()

foreach(module kith core relations query serialization changes systems)
    get_target_property(flags kith::${module} INTERFACE_COMPILE_OPTIONS)
    # The one that is allowed: KITH_REFLECT does not compile on MSVC without it.
    list(REMOVE_ITEM flags "$<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/Zc:preprocessor>")
    if(flags)
        message(FATAL_ERROR "kith::${module} imposes flags on its users: ${flags}")
    endif()
endforeach()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE kith::kith)
if(NOT MSVC)
    target_compile_options(consumer PRIVATE -fno-exceptions -fno-rtti -Wall -Wextra -Werror)
endif()
add_test(NAME consumer COMMAND consumer)
