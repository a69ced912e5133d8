# Why each mutant that the suite leaves alive does so. The reasons are model-labelled.
# `mutation.py` counts a gap as missed, and leaves the other classes out of the score.

same result:
  "The two operands commute.":
    - "rules._share: emit('equal', winner, loser) -> emit('equal', loser, winner)"
    - "rules._above: emit('maximum', x, low) -> emit('maximum', low, x)"
    - "rules._extremum: emit('equal', x, _kept(out, axis, keepdims)) -> emit('equal', _kept(out, axis, keepdims), x)"
    - "network_rules._standardized: _inverse_deviation(mean(centred * centred, axis), eps) -> _inverse_deviation(eps, mean(centred * centred, axis))"
    - "network_rules._stored_input: _inverse_deviation(var, eps) -> _inverse_deviation(eps, var)"
    - "network_rules._stored_scale: _inverse_deviation(var, eps) -> _inverse_deviation(eps, var)"
    - "network_rules._smooth_l1: emit('clip', (x - y) / beta, -1, 1, present=('min', 'max')) -> emit('clip', -1, (x - y) / beta, 1, present=('min', 'max'))"
    - "tensor_kernels._clip: torch.maximum(x, low) -> torch.maximum(low, x)"
    - "tensor_kernels._clip: torch.minimum(x, high) -> torch.minimum(high, x)"
    - "tensor_kernels._prod_derivative: times(a, shifted(a, 2 ** power)) -> times(shifted(a, 2 ** power), a)"
    - "tensor_kernels._prod_derivative: times(product_before(numbers), product_before(numbers.flip(-1)).flip(-1)) -> times(product_before(numbers.flip(-1)).flip(-1), product_before(numbers))"
    - "tensor_kernels._take_along_axis: torch.broadcast_shapes(_resized(x.shape, axis, 1), indices.shape) -> torch.broadcast_shapes(indices.shape, _resized(x.shape, axis, 1))"
    - "network_kernels._integer_matmul: torch.broadcast_shapes(a.shape[:-2], b.shape[:-2]) -> torch.broadcast_shapes(b.shape[:-2], a.shape[:-2])"
  "The list has one item, or items that agree in what is read of them.":
    - "regions.reverse_parallel_do: body.forward.infer('dim', part, axis=0)[0] -> body.forward.infer('dim', part, axis=0)[-1]"
    - "regions.reverse_pop: sweep.out.infer('tuple_push', *cotangents)[0] -> sweep.out.infer('tuple_push', *cotangents)[-1]"
    - "expansions._batch_norm: out.infer('stop_gradient', *out.infer('read_state', s))[0] -> out.infer('stop_gradient', *out.infer('read_state', s))[-1]"
    - "half_precision._prepare: op.results[0] -> op.results[-1]"
    - "tensor_kernels._target_assign: lengths.cumsum(0) -> lengths.cumsum(-1)"
    - "network_kernels._dropout_mask: parts['mask'][0] -> parts['mask'][-1]"
    - "control._if: operands[0] -> operands[-1]"
    - "control._while: condition(*carries, *captures)[0] -> condition(*carries, *captures)[-1]"
    - "control._for: op.regions[0] -> op.regions[-1]"
    - "control._for: op.regions[0] -> op.regions[-1] (2)"
    - "transforms.RowLoop: sizes[0] -> sizes[-1]"
    - "transforms.RowLoop: op.operands[0] -> op.operands[-1]"
    - "transforms.RowLoop: out.append('array', (), [Value(as_kind(row, 'array'))], element=row)[0] -> out.append('array', (), [Value(as_kind(row, 'array'))], element=row)[-1]"
    - "control._once: regions[0] -> regions[-1]"
    - "recomputation._popping: op.operands[0] -> op.operands[-1]"
  "The axes are sorted already.":
    - "rules.expanded: sorted(axes) -> axes"
  "A step of a slice is never 0, and an empty range gives an empty slice.":
    - "tensor_kernels._ascending: r.step < 0 -> r.step <= 0"
    - "tensor_kernels._ascending: r.step < 0 -> r.step < 1"
    - "tensor_kernels._ascending: slice(r.start, r.stop, r.step) if r else slice(0) -> slice(r.start, r.stop, r.step) if True else slice(0)"
    - "tensor_kernels._ascending: r.step < 0 -> r.step <= 0 (2)"
    - "tensor_kernels._ascending: r.step < 0 -> r.step < 1 (2)"
  "The op that is added sums, flips or expands over nothing.":
    - "rules.unbroadcast: g.type == x.type and x.type.is_static -> False"
    - "rules._kept: keepdims or not g.type.rank -> keepdims"
    - "tensor_kernels._slice: x[index].flip(flipped) if flipped else x[index] -> x[index].flip(flipped) if True else x[index]"
    - "rules._updating_value: any(slices) -> slices"
    - "rules._updating_value: any(slices) -> True"
    - "tensor_kernels._index_update: value.expand(part[index].shape).flip(flipped) if flipped else value -> value.expand(part[index].shape).flip(flipped) if True else value"
  "An absent bound becomes NaN, which no element is above or below.":
    - "rules._unless_above: unless(g, _above(x, low, high)) if high else g -> unless(g, _above(x, low, high)) if True else g"
    - "rules.ELEMENTWISE['clip']: unless(g, x < low) if low else g -> unless(g, x < low) if True else g"
  "Nothing reads what is added or changed.":
    - "rules.ELEMENTWISE['floor_divide']: (lambda g, out, x, y: g.zeros(),) * 2 -> (lambda g, out, x, y: g.zeros(),) * 3"
    - "regions.reverse_loop: Value(Type('i64')) -> Type('i64')"
    - "regions.reverse_parallel_do: Type('i64', (1,)) -> (1,)"
    - "regions.reverse_parallel_do: (1,) -> (2,) (2)"
    - "regions.reverse_parallel_do: (1,) -> (0,) (2)"
    - "tensor_kernels._target_assign: mismatch.expand(1, *rows.shape[1:]) -> mismatch.expand(2, *rows.shape[1:])"
    - "network_kernels._conv2d_grad: [position == 0, position == 1, False] -> [position == 0, position == 1, True]"
    - "network_kernels._avg_pool2d_grad: _padded(like, kernel, padding, 0) -> _padded(like, kernel, padding, 1)"
    - "network_kernels._avg_pool2d_grad: _padded(like, kernel, padding, 0) -> _padded(like, kernel, padding, -1)"
    - "control._for: any((index in inner.uses() for inner in block.ops)) -> (index in inner.uses() for inner in block.ops)"
  "The gradient is dense in place of sparse, or the reverse, with the same elements.":
    - "rules._take: axis == 0 -> False"
    - "rules._take: axis == 0 -> axis == -1"
    - "network_rules._embedding: if sparse: -> if True:"
    - "network_rules._embedding: if sparse: -> if False:"
  "The result is written to a new tensor, and not over an old one.":
    - "network_kernels._either: op in context.plan.in_place -> False"
    - "container_kernels._descend: cell.tensor if in_place else None -> cell.tensor if False else None"
    - "container_kernels._descend: cell.tensor if in_place else cell.tensor.clone() -> cell.tensor if False else cell.tensor.clone()"
  "The backward gains a seed of zeros, a carry of zeros or an empty region.":
    - "regions.reverse_if: result in sweep.cotangents and any((b.results[k] in sweep.active for b in op.regions)) -> result in sweep.cotangents"
    - "regions.reverse_if: result in sweep.cotangents and any((b.results[k] in sweep.active for b in op.regions)) -> any((b.results[k] in sweep.active for b in op.regions))"
    - "regions.reverse_if: any((b.results[k] in sweep.active for b in op.regions)) -> (b.results[k] in sweep.active for b in op.regions)"
    - "regions.reverse_if: not seeded -> False"
    - "regions.reverse_loop: (initial in active or yielded in active) and (argument in active or result in active) -> initial in active or yielded in active"
    - "regions.reverse_loop: (initial in active or yielded in active) and (argument in active or result in active) -> argument in active or result in active"
    - "regions.reverse_parallel_do: result in sweep.cotangents and part in sweep.active -> result in sweep.cotangents"
    - "regions.reverse_parallel_do: result in sweep.cotangents and part in sweep.active -> part in sweep.active"
    - "regions.reverse_parallel_do: not seeds -> False"
    - "regions.reverse_parallel_do: whole in sweep.active and shard in body.sweep.cotangents -> whole in sweep.active"
    - "regions.reverse_parallel_do: whole in sweep.active and shard in body.sweep.cotangents -> shard in body.sweep.cotangents"
    - "regions.reverse_pop: not slots -> False"
    - "transforms.reverse_once: result in sweep.cotangents and yielded in sweep.active -> result in sweep.cotangents"
    - "transforms.reverse_once: result in sweep.cotangents and yielded in sweep.active -> yielded in sweep.active"
    - "transforms.reverse_once: not seeded -> False"
    - "transforms.reverse_once: operand in sweep.active and argument in body.sweep.cotangents -> argument in body.sweep.cotangents"
    - "transforms.reverse_custom_gradient: not any((x in sweep.active for x in inputs)) -> False"
    - "transforms.reverse_custom_gradient: any((x in sweep.active for x in inputs)) -> (x in sweep.active for x in inputs)"
  "The trips or rows are counted at run time, though they are known before.":
    - "regions.reverse_loop: control and control.trip_count(op) or out.emit('tuple_depth', full) -> out.emit('tuple_depth', full)"
    - "regions.reverse_parallel_do: type.kind == 'stack' or type.shape[0] is not None -> type.kind == 'stack'"
    - "transforms.RowLoop: out.number(sizes[0], 'i64') if sizes else out.emit('dim', op.operands[0], axis=0) -> out.number(sizes[0], 'i64') if False else out.emit('dim', op.operands[0], axis=0)"
  "Every loop has a control, and every tensor that this op makes has a static shape.":
    - "regions.reverse_loop: control and control.trip_count(op) -> control.trip_count(op)"
    - "container_kernels._zero: size or 0 -> size"
  "The rounds of doubling still cover every element, and further ones multiply by 1.":
    - "tensor_kernels._prod_derivative: max(size - 1, 0).bit_length() -> max(size - 1, 0)"
    - "tensor_kernels._prod_derivative: max(size - 1, 0) -> size - 1"
    - "tensor_kernels._prod_derivative: size - 1 -> size + 1"
    - "tensor_kernels._prod_derivative: size - 1 -> size"
    - "tensor_kernels._prod_derivative: size - 1 -> size - 2"
    - "tensor_kernels._prod_derivative: size - 1 -> size - 0"
    - "tensor_kernels._prod_derivative: max(size - 1, 0) -> max(size - 1, 1)"
    - "tensor_kernels._prod_derivative: max(size - 1, 0) -> max(size - 1, -1)"
  "torch or Python takes the changed argument to mean the same.":
    - "tensor_kernels._arg_reduction: axis is None -> False"
    - "tensor_kernels.REDUCTIONS['any']: _axis_by_axis(torch.any) -> torch.any"
    - "tensor_kernels.REDUCTIONS['all']: _axis_by_axis(torch.all) -> torch.all"
    - "tensor_kernels.REDUCTIONS['argmax']: _arg_reduction(torch.argmax) -> torch.argmax"
    - "tensor_kernels.REDUCTIONS['argmin']: _arg_reduction(torch.argmin) -> torch.argmin"
    - "tensor_kernels._take_along_axis: indices.long() -> indices"
    - "tensor_kernels._take_along_axis_grad: indices.long() -> indices"
    - "network_kernels._cross_entropy: labels.long() -> labels"
    - "container_kernels.CONTAINERS['tuple_depth']: host_scalar(sum((1 for _ in frames(stack)))) -> sum((1 for _ in frames(stack)))"
    - "container_kernels.CONTAINERS['rows']: indices.long() -> indices"
    - "control._for: int(carries.pop(0)) -> carries.pop(0)"
    - "tensor_kernels._index_update: int(position) -> position"
  "The input is padded here, where torch would have padded it alike.":
    - "network_kernels._padded: all((2 * pad <= size for pad, size in zip(padding, kernel, strict=True))) -> False"
    - "network_kernels._padded: 2 * pad <= size -> 2 * pad < size"
    - "network_kernels._padded: 2 * pad -> 3 * pad"
    - "network_kernels._padded: zip(padding, kernel, strict=True) -> zip(kernel, padding, strict=True)"
  "A window of -inf chooses its first position, which is never past the last row or column.":
    - "network_kernels._max_pool2d: height - 1 -> height + 1"
    - "network_kernels._max_pool2d: height - 1 -> height"
    - "network_kernels._max_pool2d: height - 1 -> height - 0"
    - "network_kernels._max_pool2d: width - 1 -> width + 1"
    - "network_kernels._max_pool2d: width - 1 -> width"
    - "network_kernels._max_pool2d: width - 1 -> width - 0"
  "A pop that gives no saved value is removed as dead code.":
    - "container_kernels._tuple_pop: len(absent) > 1 -> len(absent) >= 1"
    - "container_kernels._tuple_pop: len(absent) > 1 -> True"
    - "container_kernels._tuple_pop: len(absent) > 1 -> len(absent) > 0"
    - "container_kernels._tuple_pop: kernel(stack) -> stack"
    - "container_kernels._tuple_pop: kernel(stack)[0] -> kernel(stack)[1]"
    - "container_kernels._tuple_pop: kernel(stack)[0] -> kernel(stack)[-1]"
  "Only the layout in memory changes.":
    - "network_kernels._channels_last: x.is_cpu -> False"
    - "network_kernels._channels_last: x.contiguous(memory_format=torch.channels_last) -> x"
    - "network_kernels._conv2d_grad: _channels_last(other) -> other"
    - "network_kernels._conv2d_grad: _channels_last(like) -> like"
    - "network_kernels._pool_scatter: g.is_cpu -> False"
    - "network_kernels.NETWORK['conv2d']: _channels_last(x) -> x"
  "Another kernel computes the same product.":
    - "network_kernels._matmul: context.plan.on_host or op.result.type.is_float -> op.result.type.is_float"
    - "network_kernels._matmul: all((x.type.rank == 2 for x in op.operands)) -> False"
  "The index is a tensor where a Python number would have done.":
    - "control._for: not needs_index or index in context.plan.numbers -> not needs_index"
    - "control._for: not needs_index or index in context.plan.numbers -> index in context.plan.numbers"
    - "control._for: range(count) if are_numbers else map(host_scalar, range(count)) -> range(count) if False else map(host_scalar, range(count))"
  "On a vector, the changed axis is the same axis.":
    - "rules._boolean_mask: axis=0 -> axis=-1"
    - "network_kernels._integer_matmul: -1 -> 1"
  "Only the name of the backward changes.":
    - "transforms.reverse_once: op.name == 'call' -> False"
    - "transforms.reverse_once: op.attrs['function'].partition('.') -> op.attrs['function']"
    - "transforms.reverse_once: op.attrs['function'].partition('.')[0] -> op.attrs['function'].partition('.')[1]"
    - "transforms.reverse_once: op.attrs['function'].partition('.')[0] -> op.attrs['function'].partition('.')[-1]"
  "Over no axes the operand is the result, and nothing writes over it.":
    - "tensor_kernels._axis_by_axis: _reduction(kernel) -> kernel"
  "Equal elements give the same sorted values in any order.":
    - "tensor_kernels.MOVEMENT['sort']: stable=True -> stable=False"
  "Outside a second run, an effect that goes through the record just runs.":
    - "recomputation._observing: op not in context.plan.replayed -> False"
    - "recomputation._writing: op not in context.plan.replayed -> False"
  "A deferred stack is never absent, since its block has run before it is popped.":
    - "recomputation._popping: pop(make and make()) -> make and make()"
    - "recomputation._popping: make and make() -> make()"

left open:
  "The derivatives of `pow(0, 0)`, and of a negative power of 0.":
    - "rules._pow_base: emit('where', both_zero, 1, y - 1) -> emit('where', both_zero, 2, y - 1)"
    - "rules._pow_base: emit('where', both_zero, 1, y - 1) -> emit('where', both_zero, 0, y - 1)"
    - "rules._pow_exponent: emit('where', emit('equal', x, 0), 1, x) -> emit('where', emit('equal', x, 0), 2, x)"
  "0 times infinity in a backward, where one element is normalised with `eps=0`.":
    - "network_rules._batch_scale: unless(dscale, _is_single(x)) if skip_single else dscale -> unless(dscale, _is_single(x)) if True else dscale"
    - "network_rules._batch_scale: unless(dscale, _is_single(x)) if skip_single else dscale -> unless(dscale, _is_single(x)) if False else dscale"
    - "network_rules._batch_scale: unless(dscale, _is_single(x)) -> dscale"
  "Rounding inside a half-precision op, and the order of a sum that `op.long-sum` does not name.":
    - "half_precision._apply: (half := g.type.dtype) not in HALVES -> True"
    - "half_precision._apply: x and x.type.dtype == half -> False"
    - "half_precision._apply: emit('astype', x, dtype='f32') -> x"
    - "half_precision._prepare: dtype not in HALVES -> True"
    - "half_precision._prepare: x.dtype == half -> False"
    - "half_precision._prepare: x.float() -> x"
  "The rounding of the size of a float range whose bounds come at run time.":
    - "container_kernels._arange: bound.item() -> bound"
  "`var` of no more elements than `correction`.":
    - "tensor_kernels.variance: count(x, axis) <= correction or not x.numel() -> count(x, axis) <= correction"
    - "tensor_kernels.variance: count(x, axis) <= correction or not x.numel() -> not x.numel()"
    - "tensor_kernels.variance: count(x, axis) <= correction or not x.numel() -> False"
    - "tensor_kernels.variance: count(x, axis) <= correction -> count(x, axis) < correction"
    - "tensor_kernels.variance: x.sum(axis, keepdims) * math.nan -> x.sum(axis, keepdims) / math.nan"
    - "tensor_kernels.variance: x.sum(axis, keepdims) * math.nan -> x.sum(axis, keepdims)"
  "Whether a draw that equals the rate is dropped.":
    - "network_kernels._dropout_mask: torch.rand_like(x, dtype=torch.float32) >= op.attrs['rate'] -> torch.rand_like(x, dtype=torch.float32) > op.attrs['rate']"
  "An index out of range, or a size that does not fit.":
    - "container_kernels._assign: value.shape != cell.tensor.shape -> False"
    - "container_kernels._position: array: Elements, i: Tensor, *, appending: bool=False -> array: Elements, i: Tensor, *, appending: bool=True"
    - "container_kernels._position: not 0 <= index < array.count + appending -> False"
    - "container_kernels._position: 0 <= index < array.count + appending -> 0 <= index <= array.count + appending"
    - "container_kernels._position: 0 <= index < array.count + appending -> -1 <= index < array.count + appending"
    - "network_kernels._integer_matmul: a.shape[-1] != b.shape[-2] -> False"

not on one CPU:
  "It acts only on another device.":
    - "network_kernels._conv2d_grad: :1 -> :2"
    - "network_kernels._conv2d_grad: :1 -> :0"
    - "container_kernels._arange: (start + steps * step).to(TORCH_DTYPES[type.dtype]).to(context.device) -> (start + steps * step).to(TORCH_DTYPES[type.dtype])"
    - "network_kernels._matmul: not (context.plan.on_host or op.result.type.is_float) -> False"
    - "network_kernels._channels_last: x.is_cpu -> True"
    - "network_kernels._pool_scatter: g.is_cpu -> True"
  "It acts only on several ranks.":
    - "network_kernels._dropout_mask: op in context.plan.shared_masks -> op not in context.plan.shared_masks"
    - "network_kernels._dropout_mask: op in context.plan.shared_masks -> True"
    - "network_kernels._dropout_mask: op in context.plan.shared_masks -> False"
    - "network_kernels._dropout_mask: peers.rank -> False"

gap:
  "A flagged constant in a region loses its path at the second order. Nothing outside the region can name it, so only a missing rule under `append_backward` would show that.":
    - "regions._is_plain_constant: SIGNATURES[op.name].constant and op.result.stop_gradient is None -> SIGNATURES[op.name].constant"
    - "regions._is_plain_constant: op.result.stop_gradient is None -> op.result.stop_gradient is not None"
