if(NOT TARGET kith::serialization)
    return()
endif()
kith_add_module(console DEPENDS serialization)
