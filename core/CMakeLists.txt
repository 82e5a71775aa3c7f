kith_add_module(core)
