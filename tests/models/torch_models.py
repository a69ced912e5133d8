"""The models of cases/models in plain eager torch. They see a case's state and feed, not its IR."""

from functools import partial

import torch
from torch.nn import functional as F

CLEARANCE = 1e-3


def clear_of(x, *kinks):
    """`x`, which must be too far from each kink for rounding to choose the side."""
    assert all((x - kink).abs().min() > CLEARANCE for kink in kinks), "too near a kink"
    return x


def mlp(state, x, labels):
    def dense(x, layer):
        return x @ state[f"dense.{layer}.w"] + state[f"dense.{layer}.b"]

    hidden = F.relu(clear_of(dense(x, 0), 0))
    logits = dense(torch.tanh(dense(hidden, 1)), 2)
    clear_of(logits.topk(2).values.diff(), 0)
    return {"loss": F.cross_entropy(logits, labels), "predicted": logits.argmax(1)}


def rnn(state, tokens):
    length = tokens.tolist().index(0)
    h, logits = state["start"], []
    for token in tokens[:length]:
        both = torch.cat([state["table"][token], h])
        h = torch.lerp(torch.tanh(both @ state["w_new"]), h, torch.sigmoid(both @ state["w_gate"]))
        logits.append(h @ state["w_out"])
    loss = F.cross_entropy(torch.stack(logits), tokens[1 : length + 1])
    return {"loss": loss, "h": h, "length": torch.tensor(length)}


def transformer(state, tokens):
    def norm(x, layer):
        return F.layer_norm(x, [4], state[f"norm.{layer}.scale"], state[f"norm.{layer}.bias"])

    *projections, merge, widen, narrow = (state[f"linear.{layer}.w"] for layer in range(6))
    x = F.embedding(tokens[:, :-1], state["table"]) + state["positions"]
    q, k, v = ((norm(x, 0) @ w).unflatten(2, (2, 2)).transpose(1, 2) for w in projections)
    mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
    x = x + mixed.transpose(1, 2).flatten(2) @ merge
    x = x + F.gelu(norm(x, 1) @ widen) @ narrow
    logits = F.linear(norm(x, 2), state["table"])
    return {"loss": F.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten())}


def mobilenet(state, x, keep_statistics):
    for layer, (stride, groups) in enumerate([(2, 1), (2, 3), (1, 1)]):
        names = "w", "scale", "bias", "running_mean", "running_var"
        w, scale, bias, mean, var = (state[f"conv_bn.{layer}.{name}"] for name in names)
        x = F.conv2d(x, w, stride=stride, padding=w.shape[2] // 2, groups=groups)
        if keep_statistics:  # Not left to F.batch_norm, which stores the unbiased variance.
            mean.lerp_(x.detach().mean((0, 2, 3)), 0.1)
            var.lerp_(x.detach().var((0, 2, 3), correction=0), 0.1)
        x = F.relu6(clear_of(F.batch_norm(x, None, None, scale, bias, training=True), 0, 6))
    return x


def best_box(boxes, prior):
    """The index of the box that overlaps the prior most, or -1 if none overlaps it enough."""
    if not len(boxes):
        return -1
    sides = torch.minimum(boxes[:, 2:], prior[2:]) - torch.maximum(boxes[:, :2], prior[:2])
    common = sides.clamp(min=0).prod(1)
    union = (boxes[:, 2:] - boxes[:, :2]).prod(1) + (prior[2:] - prior[:2]).prod() - common
    scores = clear_of(common / union, 0.3)
    return int(scores.argmax()) if scores.max() > 0.3 else -1


def mobilenet_ssd(state, images, boxes, labels):
    corners = images.new_tensor([[0, 0], [0.5, 0], [0, 0.5], [0.5, 0.5]])
    priors = torch.cat([corners, corners + 0.5], 1)
    shards = enumerate(images.chunk(2))
    features = torch.cat([mobilenet(state, x, keep_statistics=place == 0) for place, x in shards])
    offsets, logits = (F.conv2d(features, state[f"head.{n}.w"]).flatten(2) for n in range(2))
    match = torch.tensor([[best_box(own, prior) for prior in priors] for own in boxes])
    classes, total = torch.zeros_like(match), 0
    for image, prior in (match >= 0).nonzero():
        box = match[image, prior]
        classes[image, prior] = labels[image][box]
        target = (boxes[image][box] - priors[prior]) * 5
        total += F.smooth_l1_loss(offsets[image, :, prior], target, reduction="sum")
    total += F.cross_entropy(logits, classes, reduction="sum")
    return {"loss": total / (match >= 0).sum(), "match": match}


MODELS = {
    "mlp_trains_with_sgd": (mlp, partial(torch.optim.SGD, lr=0.3)),
    "rnn_trains_with_momentum": (rnn, partial(torch.optim.SGD, lr=0.2, momentum=0.8)),
    "transformer_trains_with_adam": (
        transformer,
        partial(torch.optim.Adam, lr=0.05, betas=(0.9, 0.99), eps=0.001),
    ),
    "mobilenet_ssd_trains_in_parallel_do": (
        mobilenet_ssd,
        partial(torch.optim.SGD, lr=0.05, momentum=0.9),
    ),
}


def as_torch(fed):
    """A tensor, or for a ragged input one tensor per sequence."""
    if isinstance(fed, tuple):
        return torch.tensor(fed.values).split(fed.lengths.tolist())
    return torch.tensor(fed)


def train(name, variant):
    """For each step of a case: what the model gives, and its state after the update."""
    model, make_optimizer = MODELS[name]
    declared = variant.program.states.values()
    state = {s.name: torch.tensor(s.initial, requires_grad=s.trainable) for s in declared}
    optimizer = make_optimizer([tensor for tensor in state.values() if tensor.requires_grad])
    for step in variant.steps:
        outputs = model(state, **{name: as_torch(fed) for name, fed in step.feed.items()})
        optimizer.zero_grad()
        outputs["loss"].backward()
        outputs = {name: tensor.detach().numpy().copy() for name, tensor in outputs.items()}
        optimizer.step()
        yield outputs, {name: tensor.detach().numpy().copy() for name, tensor in state.items()}
