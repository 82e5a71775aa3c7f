# The commands are a library, so that tests can run them on streams of their own.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(kith_commands STATIC ${sources})
target_include_directories(kith_commands PUBLIC src)
target_link_libraries(kith_commands PUBLIC kith::console PRIVATE CLI11::CLI11 utf8cpp::utf8cpp Threads::Threads)
kith_link_available(kith_commands PRIVATE kith::inspector PkgConfig::libedit)
target_compile_definitions(kith_commands PRIVATE
    KITH_VERSION="${PROJECT_VERSION}"
    KITH_HAS_INSPECTOR=$<TARGET_EXISTS:kith::inspector>
    KITH_HAS_LIBEDIT=$<TARGET_EXISTS:PkgConfig::libedit>)
kith_set_warnings(kith_commands)

add_executable(kith_cli main.cpp)
set_target_properties(kith_cli PROPERTIES OUTPUT_NAME kith)
target_link_libraries(kith_cli PRIVATE kith_commands)
kith_set_warnings(kith_cli)
kith_install_program(kith_cli)
