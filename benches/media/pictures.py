"""Pillow's side of the benchmark. `make PATH` draws a photo; `plain|tuned PATH COUNT` prints seconds."""

import io
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from PIL import Image, ImageChops, ImageOps

SIZE = (4032, 3024)
EDGE = 1568


def make(path: str) -> None:
    """Shapes at several scales and a sensor's grain, which takes about the bytes of a phone's photo."""

    def layer(scale: int, strength: int) -> Image.Image:
        small = (SIZE[0] // scale, SIZE[1] // scale)
        bands = [Image.effect_noise(small, strength) for _ in range(3 if scale > 10 else 1)]
        return Image.merge("RGB", (bands * 3)[:3]).resize(SIZE, Image.Resampling.BICUBIC)

    photo = layer(300, 60)
    for scale, strength in [(40, 15), (6, 8), (1, 4)]:
        photo = ImageChops.add(photo, layer(scale, strength), offset=-128)
    photo.save(path, quality=92)


def prepare(path: str, *, draft: bool) -> bytes:
    with Image.open(path) as photo:
        if draft:
            photo.draft("RGB", (EDGE, EDGE * photo.height // photo.width))
        photo.thumbnail((EDGE, EDGE), Image.Resampling.LANCZOS)
        ImageOps.exif_transpose(photo, in_place=True)
        encoded = io.BytesIO()
        photo.save(encoded, "JPEG", quality=85)
        return encoded.getvalue()


def measure(path: str, count: int, *, tuned: bool) -> float:
    """Python's start and the first call are left out, as a bot would have paid for them earlier."""
    prepare(path, draft=tuned)
    began = time.perf_counter()
    with ThreadPoolExecutor(4 if tuned else 1) as pool:
        list(pool.map(lambda _: prepare(path, draft=tuned), range(count)))
    return time.perf_counter() - began


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make(sys.argv[2])
    else:
        sys.stdout.write(str(measure(sys.argv[2], int(sys.argv[3]), tuned=sys.argv[1] == "tuned")))
