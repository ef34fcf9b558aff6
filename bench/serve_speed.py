"""How fast `callweave serve` draws its pages, and how it bears many clients.

Usage: serve_speed.py BINARY PROJECT [SECONDS]

PROJECT is a copy that may be written to. Linux only, as memory is read from /proc.
"""

import html
import http.client
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.parse
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLIENTS = 64
REPEATS = 21
SAMPLES = 200
PENDING = " data-pending"


class Client:
    def __init__(self, address: str, repository: str) -> None:
        self.connection = http.client.HTTPConnection(address, timeout=150)
        self.base = f"/r/{repository}/"

    def get(self, page: str) -> tuple[int, str]:
        self.connection.request("GET", page if page.startswith("/") else self.base + page)
        response = self.connection.getresponse()
        return response.status, response.read().decode()

    def whole(self, page: str) -> tuple[float, str]:
        """The milliseconds until it has no part missing, and the page."""
        began = time.perf_counter()
        while True:
            status, text = self.get(page)
            assert status == 200, (page, status)
            if PENDING not in text:
                return 1000 * (time.perf_counter() - began), text


def links(text: str, page: str) -> list[str]:
    return [html.unescape(it) for it in re.findall(rf'href="({page}[^"#]*)', text)]


def samples(client: Client, binary: str, project: Path) -> dict[str, list[str]]:
    """Addresses of random symbols that are called, their files, and the starts of their names."""
    calls = subprocess.run([binary, "-C", project, "export", "calls"], capture_output=True, check=True).stdout
    rows = (json.loads(line) for line in calls.splitlines())
    targets = sorted(
        {(it["target_file"], it["target_line"], it["target_name"]) for it in rows if it.get("target_file")}
    )
    chosen = random.Random(13).sample(targets, min(len(targets), 3 * SAMPLES))
    quote = urllib.parse.quote
    return {
        "symbol": [f"show?target={quote(file)}:{line}" for file, line, _ in chosen[0::3]],
        "call graph": [f"calls?target={quote(file)}:{line}" for file, line, _ in chosen[1::3]],
        "impact": [f"impact?target={quote(file)}:{line}" for file, line, _ in chosen[2::3]],
        "file": sorted({f"show?file={quote(file)}" for file, _, _ in chosen[0::3]}),
        "search": sorted({f"search?q={quote(name.split('.')[-1][:6])}" for _, _, name in chosen[0::3]}),
        "finding": links(client.whole("security")[1], r"finding\?"),
    }


def megabytes(process: int) -> int:
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) // 1024


def load(address: str, repository: str, pages: list[str], process: int, seconds: int) -> None:
    end = time.monotonic() + seconds

    def run(seed: int) -> list[tuple[str, float]]:
        client, dice, seen = Client(address, repository), random.Random(seed), []
        while (began := time.monotonic()) < end:
            status, text = client.get(dice.choice(pages))
            seen.append(("unfinished" if PENDING in text else str(status), 1000 * (time.monotonic() - began)))
        return seen

    with ThreadPoolExecutor(CLIENTS) as pool:
        runs, memory = [pool.submit(run, it) for it in range(CLIENTS)], []
        for _ in range(12):
            time.sleep(seconds / 12)
            memory.append(megabytes(process))
    seen = [it for each in runs for it in each.result()]
    centiles = statistics.quantiles((it[1] for it in seen), n=100)
    print(
        f"{CLIENTS} clients, {seconds} s, {len(set(pages))} addresses: {dict(Counter(it[0] for it in seen))}"
    )
    print(f"median {centiles[49]:.0f} ms, 99th centile {centiles[98]:.0f} ms; MB: {memory}")


def measure(binary: str, project: Path, server: subprocess.Popen[bytes], seconds: int) -> None:
    assert server.stdout
    announced = json.loads(server.stdout.readline())
    address, repository = announced["url"].removeprefix("http://"), announced["repos"][0]
    client = Client(address, repository)
    first, overview = client.whole("overview")
    print(f"the first overview, from the start: {first:.0f} ms")
    menu = links(overview.split("<nav")[1].split("</nav")[0], "")
    print("page            first  median (ms)")
    for page in menu:
        first = client.whole(page)[0]
        print(f"{page:14}{first:7.0f}{statistics.median(client.whole(page)[0] for _ in range(REPEATS)):8.1f}")
    sampled = samples(client, binary, project)
    print("first visits    count  median  95th centile (ms)")
    for kind, pages in sampled.items():
        times = sorted(client.whole(it)[0] for it in pages) or [0.0]
        print(f"{kind:14}{len(pages):7}{statistics.median(times):8.1f}{times[len(times) * 95 // 100]:8.1f}")
    calls = [f"/api/v1/repos/{repository}/callers?{it.split('?')[1]}" for it in sampled["symbol"]]
    pages = [it for kind, each in sampled.items() if kind != "impact" for it in each]
    load(address, repository, menu * 20 + pages + calls, server.pid, seconds)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    binary, project = os.path.abspath(sys.argv[1]), Path(sys.argv[2])
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        command = [binary, "-C", str(project), "--json", "serve", "--bind", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                measure(binary, project, server, int(sys.argv[3]) if len(sys.argv) > 3 else 60)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
