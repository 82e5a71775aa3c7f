# Gives a build for another platform the header-only libraries that Debian installed for the host. They lie in
# /usr/include beside the host's C library, which such a build must not see, so it gets a folder of links to them.
set(linked_headers ${CMAKE_BINARY_DIR}/linked_headers)
file(MAKE_DIRECTORY ${linked_headers})
foreach(name IN ITEMS doctest fast_float nlohmann tao utf8cpp xxhash.h)
    file(CREATE_LINK /usr/include/${name} ${linked_headers}/${name} SYMBOLIC)
endforeach()

foreach(target IN ITEMS doctest::doctest FastFloat::fast_float nlohmann_json::nlohmann_json taocpp::pegtl utf8cpp::utf8cpp
        kith_xxhash)
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${linked_headers} ${linked_headers}/utf8cpp)
endforeach()
