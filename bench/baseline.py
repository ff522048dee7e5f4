"""The PyTorch side of `npm run bench`: both models at our sizes, timed from the waveform. Prints one JSON object.

Where a choice affects only speed, PyTorch gets the cheaper one: zero padding, free filters in place of the sinc
bank, no floor under the mel levels, and fused Adam.
"""

import argparse
import json
import resource
from statistics import median
from time import perf_counter

import torch
from torch import Tensor, nn
from torch.nn import functional

SPEAKERS = 40
BOTTLENECK = 128
GROUPS = 8
WARM_UP = 2


class Tdnn(nn.Conv1d):
    def __init__(self, inputs: int, outputs: int, taps: int = 1, dilation: int = 1) -> None:
        super().__init__(inputs, outputs, taps, dilation=dilation, padding=dilation * (taps // 2))
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, frames: Tensor) -> Tensor:
        return self.norm(super().forward(frames).relu_())


class Ladder(nn.Module):
    """Res2Net: a layer, seven narrow ones that each hear the one before, and another layer."""

    def __init__(self, inputs: int, channels: int, dilation: int) -> None:
        super().__init__()
        narrow = channels // GROUPS
        self.before = Tdnn(inputs, channels)
        self.rungs = nn.ModuleList([Tdnn(narrow, narrow, 3, dilation) for _ in range(GROUPS - 1)])
        self.after = Tdnn(channels, channels)

    def forward(self, frames: Tensor) -> Tensor:
        groups = list(self.before(frames).chunk(GROUPS, dim=1))
        for index, rung in enumerate(self.rungs):
            groups[index] = rung(groups[index] + groups[index - 1] if index else groups[index])
        return self.after(torch.cat(groups, dim=1))


def over_time(frames: Tensor) -> Tensor:
    return frames.mean(dim=-1, keepdim=True)


def deviation(variance: Tensor) -> Tensor:
    return variance.clamp_min(1e-4).sqrt()


class Head(nn.Module):
    """Attentive statistics, the embedding and the classifier."""

    def __init__(self, channels: int, embedding: int, squashes: bool) -> None:
        super().__init__()
        self.squashes = squashes
        self.hidden = Tdnn(3 * channels, BOTTLENECK)
        self.scores = nn.Conv1d(BOTTLENECK, channels, 1)
        self.norm = nn.BatchNorm1d(2 * channels)
        self.embed = nn.Linear(2 * channels, embedding)
        self.classify = nn.Linear(embedding, SPEAKERS)

    def forward(self, frames: Tensor) -> Tensor:
        centre = over_time(frames)
        context = [centre, deviation(over_time((frames - centre) ** 2))]
        hidden = self.hidden(torch.cat([frames] + [part.expand_as(frames) for part in context], dim=1))
        weighted = self.scores(hidden.tanh() if self.squashes else hidden).softmax(dim=-1) * frames
        first, second = weighted.sum(dim=-1), (weighted * frames).sum(dim=-1)
        return self.classify(self.embed(self.norm(torch.cat([first, deviation(second - first**2)], dim=1))))


class EcapaTdnn(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.hamming, self.mel = torch.hamming_window(400), torch.rand(80, 201)
        self.first = Tdnn(80, channels, 5)
        self.ladders = nn.ModuleList([Ladder(channels, channels, dilation) for dilation in range(2, 5)])
        self.squeezes = nn.ModuleList([nn.Linear(channels, BOTTLENECK) for _ in self.ladders])
        self.excites = nn.ModuleList([nn.Linear(BOTTLENECK, channels) for _ in self.ladders])
        self.aggregate = Tdnn(3 * channels, 3 * channels)
        self.head = Head(3 * channels, 192, squashes=True)

    def levels(self, wave: Tensor) -> Tensor:
        bins = torch.stft(wave, 400, hop_length=160, window=self.hamming, return_complex=True)
        return (self.mel @ (bins.real**2 + bins.imag**2)).clamp_min(1e-10).log10() * 10

    def forward(self, features: Tensor) -> Tensor:
        stages = [self.first(features)]
        for ladder, squeeze, excite in zip(self.ladders, self.squeezes, self.excites):
            mixed = ladder(stages[-1])
            gate = excite(squeeze(mixed.mean(dim=-1)).relu()).sigmoid()
            stages.append(torch.addcmul(stages[-1], mixed, gate.unsqueeze(-1)))
        return self.head(self.aggregate(torch.cat(stages[1:], dim=1)))


class RawBlock(nn.Module):
    def __init__(self, inputs: int, channels: int, dilation: int, pool: int) -> None:
        super().__init__()
        self.pool = pool
        self.ladder = Ladder(inputs, channels, dilation)
        self.bypass = nn.Identity() if inputs == channels else nn.Conv1d(inputs, channels, 1, bias=False)
        self.alpha = nn.Parameter(torch.ones(channels, 1))
        self.gate = nn.Linear(channels, channels)

    def forward(self, frames: Tensor) -> Tensor:
        joined = self.ladder(frames) + self.bypass(frames)
        pooled = functional.max_pool1d(joined, self.pool) if self.pool > 1 else joined
        return (pooled + self.alpha) * self.gate(pooled.mean(dim=-1)).sigmoid().unsqueeze(-1)


class RawNet3(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        filters, aggregation = channels // 4, channels * 3 // 2
        self.wave_norm = nn.InstanceNorm1d(1, eps=1e-4, affine=True)
        self.bank = nn.Conv1d(1, filters, 251, stride=10, bias=False)
        self.one = RawBlock(filters, channels, dilation=2, pool=5)
        self.two = RawBlock(channels, channels, dilation=3, pool=3)
        self.three = RawBlock(channels, channels, dilation=4, pool=1)
        self.aggregate = nn.Conv1d(3 * channels, aggregation, 1)
        self.head = Head(aggregation, 256, squashes=False)

    def levels(self, wave: Tensor) -> Tensor:
        emphasised = torch.sub(wave[:, 1:], wave[:, :-1], alpha=0.97).unsqueeze(1)
        return torch.log(self.bank(self.wave_norm(emphasised)).abs() + 1e-6)

    def forward(self, features: Tensor) -> Tensor:
        one = self.one(features)
        two, short = self.two(one), functional.max_pool1d(one, 3)
        return self.head(self.aggregate(torch.cat([short, two, self.three(short + two)], dim=1)).relu_())


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("--model", choices=("ecapa-tdnn", "rawnet3"), required=True)
    flags.add_argument("--work", choices=("training", "scoring"), default="training")
    flags.add_argument("--precision", choices=("float32", "bfloat16"), default="float32")
    flags.add_argument("--seconds", type=float, required=True)
    for name in ("channels", "batch", "steps", "threads"):
        flags.add_argument(f"--{name}", type=int, required=True)
    given = flags.parse_args()

    torch.set_num_threads(given.threads)
    trains = given.work == "training"
    model = (EcapaTdnn if given.model == "ecapa-tdnn" else RawNet3)(given.channels).train(trains)
    adam = torch.optim.Adam(model.parameters(), fused=True)
    wave = torch.rand(given.batch, round(16000 * given.seconds)) - 0.5

    seconds = []
    # A plain loop keeps the last step's tensors alive, which spares the allocator from shrinking and regrowing.
    for _ in range(WARM_UP + given.steps):
        labels = torch.randint(SPEAKERS, (given.batch,))
        began = perf_counter()
        with torch.inference_mode(not trains):
            levels = model.levels(wave)
            with torch.autocast("cpu", enabled=given.precision == "bfloat16"):
                logits = model(levels - over_time(levels))
            if trains:
                loss = functional.cross_entropy(logits.float(), labels)
                adam.zero_grad()
                loss.backward()
                adam.step()
        seconds.append(perf_counter() - began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"clipsPerSecond": given.batch / median(seconds[WARM_UP:]), "peakMemoryMiB": round(peak)}))


if __name__ == "__main__":
    main()
