# The build makes the plugin once. After that the example calls the compiler itself, with the flags in a file.
add_executable(example_live live.cpp)
kith_add_plugin(example_camp HOST example_live SOURCES camp.cpp)
kith_set_warnings(example_live)
kith_set_warnings(example_camp)

set(flags_file ${CMAKE_CURRENT_BINARY_DIR}/plugin_flags.txt)
file(GENERATE OUTPUT ${flags_file} CONTENT "${CMAKE_CXX_FLAGS} -std=c++20 -shared -fPIC -fvisibility=hidden
$<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>
-I\"$<JOIN:$<REMOVE_DUPLICATES:$<TARGET_PROPERTY:example_camp,INCLUDE_DIRECTORIES>>,\" -I\">\"
" TARGET example_camp)
target_compile_definitions(example_live PRIVATE
    LIVE_COMPILER="'${CMAKE_CXX_COMPILER}' '@${flags_file}'"
    LIVE_FIRST_BUILD="$<TARGET_FILE:example_camp>"
    LIVE_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
    LIVE_WORK_DIR="${CMAKE_CURRENT_BINARY_DIR}/edit_me")
add_dependencies(example_live example_camp)

add_test(NAME example_live COMMAND example_live)
set_tests_properties(example_live PROPERTIES TIMEOUT 300)
