"""Turns a recording of an adapter's calls into a script that shows one failure without gradspec.

`reading` parses the journal. `pruning`, `scopes`, `inlining` and `naming` each rewrite its syntax
tree, `script` adds the checks and the heading, and `running` records an item and tries the script.
"""
