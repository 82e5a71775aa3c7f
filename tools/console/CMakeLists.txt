kith_add_module(console DEPENDS serialization)
