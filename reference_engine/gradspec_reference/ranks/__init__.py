"""The engine as several processes, or ranks, each with a device of its own.

Every rank compiles and runs the whole program. They differ only in which places of a `parallel_do`
they run.

group     the collectives, on torch.distributed      in each rank
packing   any run-time value as a list of tensors    in each rank
server    the requests that a local rank answers     in each rank
launcher  starts local ranks, and stands for them    in the caller
"""
