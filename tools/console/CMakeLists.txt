if(NOT TARGET kith::query)
    return()
endif()
kith_add_module(console DEPENDS serialization)
