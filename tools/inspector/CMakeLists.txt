kith_add_module(inspector DEPENDS console)
target_link_libraries(kith_inspector PRIVATE httplib::httplib Threads::Threads)

# The page's files become string literals, a line each, so that the library needs no files at run time.
foreach(name IN ITEMS index.html inspector.css inspector.js)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
    file(READ page/${name} text)
    string(REPLACE "\n" "\n)page\" R\"page(" text "${text}")
    file(CONFIGURE OUTPUT page/${name}.inc CONTENT "R\"page(@text@)page\"\n" @ONLY)
endforeach()
target_include_directories(kith_inspector PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
