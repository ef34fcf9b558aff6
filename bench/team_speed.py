"""What a repository costs a team server, what the server adds to an answer, and how it bears load.

Usage: team_speed.py BINARY DATABASE REPOSITORY...

DATABASE is the address of an empty PostgreSQL database, and `psql` must be on PATH. Each REPOSITORY is a whole clone,
and all lie in one folder. Answers are timed on the first. Linux only, as costs are read from /proc.
"""

import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.parse
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CLIENTS = 64
SECONDS = 30
SAMPLES = 40
REPEATS = 5
REPOSITORIES = 10_000
# How many more times each repository's rows are stored, for the questions across repositories.
COPIES = 19
TABLES = ["symbols", "uses", "requests", "prints", "packages"]


def output(*command: object) -> str:
    return subprocess.run([str(it) for it in command], capture_output=True, check=True, text=True).stdout


def sql(query: str) -> str:
    return output("psql", os.environ["CALLWEAVE_DATABASE"], "-XAtq", "-c", query).strip()


def git_host(folder: Path) -> str:
    class Backend(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path, _, query = self.path.partition("?")
            variables = {
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(folder),
                "GIT_HTTP_EXPORT_ALL": "1",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            }
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = subprocess.run(
                ["git", "http-backend"], input=body, env=variables, capture_output=True, check=True
            )
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply.stdout)

        def do_POST(self) -> None:
            self.do_GET()

    server = ThreadingHTTPServer(("127.0.0.1", 0), Backend)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


class Server:
    def __init__(self, process: int, address: str, key: str) -> None:
        self.process, self.address, self.key = process, address, key
        self.connection = http.client.HTTPConnection(address, timeout=150)

    def get(self, path: str) -> tuple[int, float]:
        """The status, and the milliseconds."""
        began = time.perf_counter()
        self.connection.request("GET", f"/api/v1/{path}", headers={"Authorization": f"Bearer {self.key}"})
        response = self.connection.getresponse()
        response.read()
        return response.status, 1000 * (time.perf_counter() - began)

    def warm(self, path: str) -> float:
        self.connection.close()
        assert self.get(path)[0] == 200, path
        return statistics.median(self.get(path)[1] for _ in range(REPEATS))

    def seconds(self) -> float:
        """Of the processor, with those of the children that have ended."""
        fields = Path(f"/proc/{self.process}/stat").read_text().split()
        return sum(map(int, fields[13:17])) / os.sysconf("SC_CLK_TCK")

    def peak(self) -> int:
        return int(Path(f"/proc/{self.process}/status").read_text().split("VmHWM:")[1].split()[0]) // 1024


@contextmanager
def serving(binary: str, key: str, *arguments: str, is_local: bool = False) -> Iterator[Server]:
    variables = {k: v for k, v in os.environ.items() if not (is_local and k == "CALLWEAVE_DATABASE")}
    command = [binary, "--json", "serve", "--bind", "127.0.0.1:0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=variables) as process:
        assert process.stdout
        try:
            url = json.loads(process.stdout.readline())["url"]
            yield Server(process.pid, url.removeprefix("http://"), key)
        finally:
            process.terminate()


def settle() -> None:
    waiting = "SELECT FROM repos WHERE due <= now() UNION ALL SELECT FROM pgmq.q_syncs"
    while sql(f"SELECT count(*) FROM ({waiting}) AS waiting") != "0":
        time.sleep(0.25)


def costs(binary: str, key: str, projects: list[Path]) -> None:
    host, size = git_host(projects[0].parent), "SELECT pg_database_size(current_database())"
    print("repository    files  sync s  cpu s  peak MB  unchanged cpu ms  snapshot MB  database MB  cold ms")
    for project in projects:
        with serving(binary, key) as server:
            before, spent = int(sql(size)), server.seconds()
            output(binary, "admin", "repo", "add", f"{host}/{project.name}", "--minutes", 0)
            settle()
            cpu, peak, name = server.seconds() - spent, server.peak(), project.name.lower()
            latest = "SELECT report->'indexed', ms, bytes FROM syncs ORDER BY id DESC LIMIT 1"
            files, took, stored = map(int, sql(latest).split("|"))
            spent = server.seconds()
            output(binary, "admin", "repo", "sync", name)
            settle()
            unchanged, cold = server.seconds() - spent, server.get(f"repos/{name}/search?query=config")
            assert cold[0] == 200
        print(
            f"{name:13}{files:6}{took / 1e3:8.1f}{cpu:7.1f}{peak:9}{unchanged * 1e3:18.0f}"
            f"{stored / 1e6:13.1f}{(int(sql(size)) - before) / 1e6:13.1f}{cold[1]:9.0f}"
        )


def questions(binary: str, project: Path) -> dict[str, list[str]]:
    """About random symbols that are called."""
    rows = (json.loads(it) for it in output(binary, "-C", project, "export", "calls").splitlines())
    called = {
        (it["target_file"], it["target_line"], it["target_name"]) for it in rows if it.get("target_file")
    }
    chosen = random.Random(14).sample(sorted(called), min(len(called), SAMPLES))
    base, quote = f"repos/{project.name.lower()}", urllib.parse.quote
    by_place = {"callers": "target", "show": "targets", "impact": "targets"}
    by_name = {"search": "query", "context": "task"}
    return {
        **{k: [f"{base}/{k}?{v}={quote(it[0])}:{it[1]}" for it in chosen] for k, v in by_place.items()},
        **{k: [f"{base}/{k}?{v}={quote(it[2])}" for it in chosen] for k, v in by_name.items()},
    }


def load(server: Server, paths: list[str]) -> None:
    for path in paths:
        server.get(path)
    end = time.monotonic() + SECONDS

    def run(seed: int) -> list[tuple[int, float]]:
        client, dice, seen = Server(server.process, server.address, server.key), random.Random(seed), []
        while time.monotonic() < end:
            seen.append(client.get(dice.choice(paths)))
        return seen

    with ThreadPoolExecutor(CLIENTS) as pool:
        seen = [it for each in pool.map(run, range(CLIENTS)) for it in each]
    centiles = statistics.quantiles((it[1] for it in seen), n=100)
    print(f"{CLIENTS} clients: {dict(Counter(it[0] for it in seen))}, {len(seen) / SECONDS:.0f} a second")
    print(f"median {centiles[49]:.0f} ms, 99th centile {centiles[98]:.0f} ms, peak {server.peak()} MB")


def across(server: Server, name: str) -> None:
    symbols = sql("SELECT count(*) FROM symbols")
    print(f"across {sql('SELECT count(DISTINCT repo) FROM symbols')} repositories and {symbols} symbols (ms)")
    for question in [
        "search&query=send+notification",
        "search&query=get",
        "clients&query=/api",
        "dependents&query=django",
        f"duplicates&repo={name}",
        "duplicates",
    ]:
        print(f"  {question:34}{server.warm(f'team/across?question={question}'):8.0f}")


def measure(binary: str, projects: list[Path]) -> None:
    for words in ["org add acme", "user add ada --role member"]:
        output(binary, "admin", *words.split())
    key = json.loads(output(binary, "--json", "admin", "key", "add", "bench", "--user", "ada"))["key"]
    costs(binary, key, projects)
    real = len(projects)
    sql(
        "INSERT INTO repos (org, name, url, minutes, is_paused) SELECT org, 'r' || n, url, 0, true"
        f" FROM repos, generate_series(1, {REPOSITORIES - real}) AS n WHERE id = 1; ANALYZE"
    )
    asked = [questions(binary, it) for it in projects]
    with serving(binary, key, "--workers", "0") as team:
        with serving(binary, key, str(projects[0]), is_local=True) as local:
            print("warm answers  local  team  median of the differences (ms)")
            for kind, paths in asked[0].items():
                pairs = [(local.warm(it), team.warm(it)) for it in paths]
                here, there, more = map(
                    statistics.median, zip(*[(a, b, b - a) for a, b in pairs], strict=True)
                )
                print(f"{kind:12}{here:7.1f}{there:6.1f}{more:7.1f}")
        load(team, [path for each in asked for paths in each.values() for path in paths[:10]])
        across(team, projects[0].name.lower())
        for table in TABLES:
            sql(
                f"CREATE TEMP TABLE more AS SELECT {table}.*, n FROM {table}, generate_series(1, {COPIES}) AS n;"
                f"UPDATE more SET repo = repo + n * {real}; ALTER TABLE more DROP n;"
                f"INSERT INTO {table} SELECT * FROM more"
            )
        sql("VACUUM ANALYZE")
        across(team, projects[0].name.lower())


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, CALLWEAVE_DATABASE=sys.argv[2], CALLWEAVE_PRIVATE_HOSTS="127.0.0.1")
        measure(os.path.abspath(sys.argv[1]), [Path(it).resolve() for it in sys.argv[3:]])


if __name__ == "__main__":
    main()
