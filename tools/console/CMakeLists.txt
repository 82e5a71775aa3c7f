kith_add_module(console DEPENDS changes)
