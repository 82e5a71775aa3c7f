kith_add_module(systems DEPENDS query)
target_link_libraries(kith_systems PRIVATE Threads::Threads)

if(TARGET TBB::tbb)
    add_subdirectory(tbb)
endif()
