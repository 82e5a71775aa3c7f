kith_add_module(relations DEPENDS core)
