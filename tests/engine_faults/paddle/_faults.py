"""Confirms faults, each in a process of its own, since several crash it or leave it corrupt."""

import multiprocessing
import signal
import sys

FAULTS = []


def fault(got, right, seconds=120):
    """Marks a function that gives `got`, or one of a set, where it should give `right`."""
    return lambda function: FAULTS.append((function, got, right, seconds))


def outcome(function, seconds):
    """What `function` returns in a child process, or the class of its error, or how it ended."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def answer():
        try:
            sender.send(function())
        except Exception as error:
            sender.send(type(error).__name__)

    child = multiprocessing.get_context("fork").Process(target=answer)
    child.start()
    child.join(seconds)
    code = child.exitcode
    child.kill()
    if receiver.poll():
        return receiver.recv()
    return "no end" if code is None else signal.Signals(-code).name


def confirm():
    """Exit with an error unless every fault still shows. Arguments name the only ones to try."""
    faults = {function.__name__: (function, *rest) for function, *rest in FAULTS}
    gone = []
    for name in sys.argv[1:] or faults:
        function, faulty, right, seconds = faults[name]
        got = outcome(function, seconds)
        print(f"{name}: got {got}, right {right}", flush=True)
        if str(got) not in map(str, faulty if isinstance(faulty, set) else [faulty]):
            gone.append(f"{name} no longer gives {faulty}")
    sys.exit("\n".join(gone) or 0)
