"""With `--benchmark-only`, these stand in for the plugin's parts of the same names."""

from pytest_gradspec.benchmarks.collection import BenchmarkCollection
from pytest_gradspec.benchmarks.execution import BenchmarkExecution
from pytest_gradspec.benchmarks.recorder import BenchmarkRecorder

__all__ = ["BenchmarkCollection", "BenchmarkExecution", "BenchmarkRecorder"]
