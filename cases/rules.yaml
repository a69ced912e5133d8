# What an engine must do, as rules with stable ids. Each shipped case cites the rules that it tests,
# and docs/spec.md is generated from this file. An id is never renamed or reused.

op.value: An op gives the values, dtype and shape that the op reference states.
op.gradient: An op's gradient is the seed times its Jacobian, for each float operand that has a path.
op.higher-order: An op's gradient is differentiable in turn, with respect to its operands and its seed.
op.broadcast: Operands broadcast as in NumPy, and each gradient is summed back to its operand's shape.
op.rank-zero: A tensor of rank 0 stays distinct from one of shape `[1]`, in results and in gradients.
op.zero-size: An op accepts a tensor with no elements. Results and gradients have their full shapes, and a sum over nothing is 0.
op.dynamic-shape: A dynamic dimension takes its size at run time, and may take another in the next step. A size of 1 broadcasts.
op.integer: Integer and boolean results are exact and keep their dtype. `//` rounds down, and `%` has the sign of the divisor.
op.low-precision: An op on `f16` or `bf16` gives that dtype, within its tolerance.
op.non-finite: NaN and the infinities propagate as in IEEE 754. `softmax`, `log_softmax`, `cross_entropy`, `sigmoid` and `tanh` of large operands, and `mean` in half precision, do not overflow on the way.
op.tie: The gradients of the elements that tie for a maximum or a minimum sum to the seed. `argmax` and `argmin` give the first of them.
op.literal: A literal takes the dtype of the operand beside it, with all the precision of that dtype.
op.precision: A float keeps the relative precision of its dtype at every normal magnitude, through ops, regions, state and gradients. It never passes through a narrower dtype.
op.tails: The gradients of `exp`, `expm1`, `log`, `log1p` and `sqrt` keep their relative precision for any operand. So do the small results of `sigmoid` and `softmax`, and the gradients that they give.
op.long-sum: A reduction or a `matmul` counts every term once, however many there are. In half precision, the total of `sum`, `mean` or `matmul` does not stall.

ragged.rows: A ragged value is the rows of its sequences, end to end. Row-wise ops keep the sequences, and a sequence may be empty.
ragged.split: '`parallel_do` splits a ragged value by sequence, and never within one.'

sparse.gradient: A sparse gradient has the value of the dense one. Repeated rows add up, and it adds to other gradients, sparse or dense.

batch-norm.statistics: In training, `batch_norm` uses the batch's statistics and moves the stored ones once per run of the op. Otherwise it uses the stored ones and leaves them alone. The stored statistics pass no gradient.

dropout.mask: Each run of `dropout` draws one mask, and every gradient through that run uses it.

model.training: A whole model follows the exact trajectory of losses and parameters over several optimizer steps.

step.feed: Each step computes from its own feed. A feed whose shape the input's type does not admit raises `bad_feed`.
step.fetch: A step may fetch any of the program's outputs, or none. What it returns is not changed by later steps.
step.failure: A step that raises `bad_feed` or `end_of_data` changes no state, and the executable still runs later steps.

grad.total: '`grad(y, x)` is the total derivative, summed over every path from `x` to `y`, paths through other requested values included. It has the type of `x`.'
grad.seeds: Each target is weighted by its seed, which defaults to ones, and the targets' contributions add up. A seed is an ordinary value.
grad.intermediate: '`x` may be any visible float value, such as an op''s result, a region''s result or a carry. Only paths that start at that value count.'
grad.unreachable: The gradient of a value that is flagged, or has no path to a target, is zeros of that value's shape.
grad.higher-order: A gradient is an ordinary value, differentiable to any order, through regions and arrays too.
grad.repeated: Gradient calls are independent. Any number may cross the same ops and regions, and none changes a forward value.
grad.in-region: A `grad` may stand in any region, and reaches through the earlier ops of every enclosing block.
grad.in-loop: A `grad` inside a loop sees the current trip alone. The carries of the enclosing loops count as independent inputs.
grad.saved-values: The backward of a region uses the values of the forward run that it belongs to, whatever their dtype and shape, empty ones included.
grad.append-backward: '`append_backward` requests every leaf that does not stop gradients: inputs, parameters and re-enabled values. `x.grad` comes from the latest call, and never accumulates.'

prune.path: An op gets a backward if and only if it lies on an uncut path from a requested value to a target. Paths are static, and are decided alike at top level and in every region.
prune.propagation: Integers, booleans, constants, variables and batches pass no gradient. An unflagged result stops gradients when all its float operands do.
prune.flag: '`stop_gradient = True` cuts every path through a value, under all its names.'
prune.re-enable: '`stop_gradient = False` makes a new leaf of a value that would otherwise be stopped, and does nothing elsewhere.'
prune.no-grad: '`no_grad` cuts the listed values as the flag does, for that call alone.'
prune.cutting-ops: '`stop_gradient`, `zeros_like`, `ones_like`, `floor`, `ceil` and `sign` cut paths.'
prune.per-result: Paths run through each result and carry of a region separately. One stops gradients only if it does so on every path and every trip.
prune.before-rules: Pruning comes before gradient rules are looked up, so an op that gets no backward needs no rule.
prune.missing-rule: An op that gets a backward and has no gradient rule raises `no_gradient`, even in a region that would not run.

region.capture: A region uses outer values directly. Their gradients add up over all uses, inside the region and outside it.
region.fresh-result: Each result and carry is a new value, even where a region yields an outer value, or one value twice. Nothing that happens to it changes another.
region.nesting: Regions nest freely, and each behaves as it does at top level, forward and backward.

branch.select: An `if` runs the branch that its predicate selects, anew on every run. The predicate is a `bool` with one element.
branch.gradient: The gradient through an `if` is that of the branch that was taken. A value that only the other branch uses gets zeros.
branch.untaken: An untaken branch does not run. It writes no state, and its NaNs, overflows and endless loops reach no result or gradient.
branch.shape: The branches of an `if` may yield different sizes. The result and its gradient have those of the taken branch.

loop.condition: The condition of a `while` runs before each trip and once at the end, effects included. No gradient passes through it.
loop.count: A `for` evaluates its count once and makes that many trips, or none if it is negative. The index is an `i64` that counts from 0.
loop.carries: A trip replaces all the carries at once, and the loop gives their last values.
loop.zero-trips: A loop that makes no trips is the identity on its carries, forward and backward. The values that its body captures get zeros.
loop.gradient: From outside, a loop is differentiated through all the trips that it made, as if they were written out.
loop.shape: A carry may change its sizes from trip to trip, and its gradient follows them.

array.value: An array is an immutable value. `array_write` replaces or appends an element of a new array, and the old one stays readable.
array.stack: '`array_stack` gives the elements in index order, and `array_length` their number. An empty array stacks to zero rows of its element type.'
array.gradient: The gradient of a written value is the sum over the reads that see it. One that is overwritten unread, or never read, gets zeros.
array.lifetime: An array keeps nothing from an earlier step, or from an earlier run of the op that created it.

state.persistence: A state starts at its initial value and keeps each write, into later steps too. It exists once, from the start of the program, wherever it is declared.
state.order: Each evaluation of a state's name reads it. Reads and writes act in program order, across branches and trips too.
state.snapshot: A read is a value. A later write changes neither it nor a gradient that uses it.
state.gradient: A parameter's gradient is the sum over its reads. No gradient passes through a write, or the value that `assign` gives.
state.effects: Each write happens exactly once per run of its op, whatever is fetched. A backward never repeats one.

optimizer.update: '`minimize` takes all gradients first, and then updates each parameter by the formula of `sgd`, `momentum` or `adam`. The learning rate may be any value.'
optimizer.selection: '`minimize` leaves alone a parameter that is stopped, in `no_grad` or statically on no path to the loss. One that only an untaken branch or a loop without trips uses takes a step with gradient zero.'
optimizer.slots: Each `minimize` op has velocities, moments and a step count of its own. They persist between steps, and move only when that op runs.

reader.order: Each `read` takes the next batch of its reader, in program order, whether or not the batch is used.
reader.end: A `read` that finds no batch raises `end_of_data`, as does every later step until the reader is rewound.
reader.reads-first: Reads come before every other effect. A step that raises `end_of_data` changes no state, even by a write that stands before the `read`.
reader.rewind: Rewinding restarts one reader at its first batch, and changes nothing else.

parallel.split: '`parallel_do` splits the listed tensors along axis 0 as `numpy.array_split` does, so shards may be uneven or empty. Every place sees other values whole.'
parallel.join: Each result is the places' values, concatenated in order along axis 0. Values of rank 0 are stacked.
parallel.gradient: A split tensor's gradient joins those of its shards. The gradient of a value that is seen whole is the sum over the places.
parallel.all-sum: '`all_sum` gives every place the sum over all places, and its gradient is the `all_sum` of the seeds.'
parallel.state: Every place starts from the state at entry and sees its own writes. Those of place 0 are kept.
parallel.grad-inside: A `grad` inside `parallel_do` is per place, with the shards as independent inputs.

index.update: An indexed update gives a new tensor, in which the indexed elements are the broadcast value. The old tensor stays as it was, under its other names and for every backward that saved it.
index.update-gradient: The value of an indexed update gets the seed of the elements that it replaced, summed back to its shape. The old tensor gets the rest of the seed, and zeros at those elements.
index.mask: '`x[mask]` gives the rows at which the mask holds, in order, and there may be none. The other rows get zero gradients.'

sort.order: '`sort` and `argsort` keep equal elements in their first order, when descending too. The seed of each sorted element goes back to the position that it came from.'

call.value: A call of a `@function` acts as its statements would, with its own arguments, sizes and captures, however many calls share the function.
call.paths: Paths run through each argument and result of a call separately, and are decided for each call.
call.saved-values: The backward of a call uses the values and sizes of that call, and never those of another call of the function.
call.effects: Each call reads and writes state anew and in program order, and draws its own `dropout` masks.
call.grad-inside: For a `grad` or a `jvp` inside a `@function`, the arguments count as independent inputs.

recompute.value: A `recompute` block gives the values and gradients that its statements would, to any order.
recompute.effects: A write in a `recompute` block happens once. Its backward uses the state that the forward run read, whatever was written since.
recompute.mask: The backward of a `recompute` block uses the `dropout` masks of its forward run.

custom.rule: The gradients of the arguments of a `@custom_gradient` are what its rule gives, in any region. The rule gets the sum of the seeds of each result, and zeros for a result that nothing uses.
custom.paths: A `@custom_gradient` has a path from each float argument to each float result, whatever its body holds. The ops of that body get no backward, and need no rule.
custom.higher-order: A higher order differentiates a custom rule as ordinary code, through its seeds and the arguments.

jvp.value: '`jvp` gives each target the sum, over every `x`, of the Jacobian times its tangent. It is the transpose of `grad`, through every op, region and array.'
jvp.paths: '`jvp` follows the paths of `grad`, and is cut by what cuts those. A target with no path gets zeros, and a carry that starts without a tangent may gain one.'
jvp.higher-order: The result of a `jvp` is an ordinary value, and its target may be a gradient. The two modes nest in any order.

vmap.rows: '`vmap` runs its body for each index along axis 0 of the listed tensors, and stacks each result along a new axis 0. There may be no rows. Other values are seen whole.'
vmap.gradient: A listed tensor's gradient stacks those of its rows. The gradient of a value that is seen whole is the sum over the rows.
vmap.control: Each row takes its own branches and makes its own number of trips.
vmap.untaken: The NaNs and overflows of a branch that a row does not take, or of a trip that it does not make, reach no gradient.
vmap.grad-inside: A `grad` or a `jvp` inside `vmap` is per row, with the rows as independent inputs.

# A rule's level is core unless it is listed here, with what an engine may have chosen instead.
strict:
  op.non-finite: Fast arithmetic that drops a NaN, clips, or overflows on the way.
  step.feed: Trusting the caller, or only warning of a bad feed.
  step.failure: Keeping what a step wrote before it raised.
  prune.before-rules: Differentiating a region, or a whole graph, before it is pruned.
  prune.missing-rule: Taking an op with no gradient rule for a constant.
  reader.reads-first: Running reads and writes in program order.
  parallel.state: Another way to combine the places' writes.
  vmap.untaken: Running both branches, and the longest loop, for all rows, and then selecting.
