// The shell's commands, in the order that `help` lists them. To add one, define its function in a file of this folder,
// and give it a line here: COMMAND(function, name, arguments, effect). Completion knows an argument called FILE.
COMMAND(run_query, "query", "QUERY", "runs a query; the word 'query' may be left out")
COMMAND(run_explain, "explain", "QUERY", "shows its plan, with estimated and actual rows")
COMMAND(run_param, "param", "NAME JSON", "gives @NAME a value for later queries")
COMMAND(run_index, "index", "FIELD", "keeps an index for queries: on a value, or on two or three numbers")
COMMAND(run_watch, "watch", "NAME QUERY", "starts a watch, and says how it is kept up")
COMMAND(run_changes, "changes", "NAME", "shows the rows that have entered and left a watch since the last call")
COMMAND(run_let, "let", "NAME($a, $b) = TERMS;", "keeps a rule for later queries, unless a query follows it")
COMMAND(run_rules, "rules", "", "lists the rules that are kept")
COMMAND(run_unlet, "unlet", "NAME", "drops one")

COMMAND(run_show, "show", "PATH", "shows what an entity has, and what points at it")
COMMAND(run_tree, "tree", "[PATH]", "shows the hierarchy")
COMMAND(run_path, "path", "RELATION FROM TO [FIELD]", "finds a shortest path, by steps or by a field of the pairs")
COMMAND(run_rollup, "rollup", "RELATION FROM FIELD", "multiplies a field along each path, and sums over the paths")
COMMAND(run_cycles, "cycles", "RELATION", "finds the cycles of a relation")
COMMAND(run_stats, "stats", "", "counts entities, pairs, tables and bytes")

COMMAND(run_plain_edit, "new", "PATH", "creates an entity, and missing ancestors")
COMMAND(run_plain_edit, "add", "PATH ID", "adds Tag or (Relation, Target)")
COMMAND(run_plain_edit, "remove", "PATH ID", "removes it; a pair may hold *")
COMMAND(run_plain_edit, "set", "PATH ID JSON", R"(adds it if needed, and writes fields such as {"x": 1})")
COMMAND(run_plain_edit, "toggle", "PATH ID on|off", "switches a CanToggle id")
COMMAND(run_plain_edit, "rename", "PATH NAME", "gives an entity another name, under the same parent")
COMMAND(run_plain_edit, "delete", "PATH", "deletes an entity, with its children and what its policies add")
COMMAND(run_edit, "edit", "QUERY", "runs a query that ends in set, add, remove or delete")

COMMAND(run_undo, "undo", "", "takes back the last edit, load or reload")
COMMAND(run_redo, "redo", "", "makes it again")

COMMAND(run_save, "save", "FILE", "saves the world")
COMMAND(run_load, "load", "FILE", "merges a file into the world, wholly or not at all")
COMMAND(run_reload, "reload", "FILE", "applies what has changed in a file since it was loaded or reloaded")

COMMAND(run_help, "help", "", "shows this list")
COMMAND(run_quit, "quit", "", "leaves, as do 'exit' and Ctrl-D")
