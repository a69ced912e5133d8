"""Writes down, as Python, the calls that an adapter makes to its engine.

The adapter is imported a second time, with stand-ins for its engine's modules. A stand-in passes
each use on to the real object, adds a line to a journal, and gives a stand-in for the result:

    tf.reduce_sum(x * 2)        _8 = _7 * 2
                                _9 = tensorflow.reduce_sum(_8)

The engine itself sees only real objects. `gradspec_tools.repro` makes a script of the journal.
This package runs in the engine's interpreter, so it needs only the standard library and NumPy.
"""
