"""What an If in a Loop writes to a sequence is lost: each element is a float zero of rank 0."""

import sys

from _models import floats, run

MODEL = """
main (float[3] x) => (float twice) <int64 trips = {3}, bool yes = {1}, float start = {0}> {
    empty = SequenceEmpty()
    full, total = Loop(trips, yes, empty, start) <
        body = fill (int64 i, bool go, seq(float) s, float sum)
                => (bool on, seq(float) t, float next) {
            on = Identity(go)
            v = Gather(x, i)
            next = Add(sum, v)
            length = SequenceLength(s)
            inside = Less(i, length)
            t = If(inside) <
                then_branch = replace () => (seq(float) a) {
                    rest = SequenceErase(s, i)
                    a = SequenceInsert(rest, v, i)
                },
                else_branch = append () => (seq(float) b) { b = SequenceInsert(s, v) }
            >
        }
    >
    zero = Constant<value = int64 {0}>()
    first = SequenceAt(full, zero)
    twice = Add(first, first)
}
"""
[got] = run(MODEL, floats([4, 5, 6]))
print(f"got {got}, right 8")
sys.exit(got == 8)
