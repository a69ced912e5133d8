"""Benchmarks: a case that has passed is run again and again, in turns with a baseline.

meters     the clock and the memory gauge        in the worker
stopwatch  the requests that time an executable  in the worker
contest    two workers taking turns              in the harness
estimates  from rounds to figures                in the harness
"""
