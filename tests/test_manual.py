"""Each page's `sh` and `python` blocks run, in order, in a folder that holds the examples.

Training is cut short. Blocks marked `bash` or `bat` install things, or need other machines or data.
"""

import re
import shlex
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest
from mmengine.config import Config
from mmengine.registry import init_default_scope

from mmmetallo.cli import build_parser, demo, main
from mmmetallo.ready import READY
from mmmetallo.trained.loading import build_model

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
OFFLINE = "model.backbone.init_cfg=None"
FEW_IMAGES = [f"{stage}_dataloader.dataset.indices=2" for stage in ("train", "val", "test")]


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual") / "examples"
    assert main(["examples", str(folder)]) == 0
    return folder


def commands(block):
    lines = block.replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def with_options(words, *options):
    """The page's own --cfg-options stand last, and overrule these."""
    start = words.index("--cfg-options") if "--cfg-options" in words else len(words)
    return [*words[:start], "--cfg-options", *options, *words[start + 1 :]]


def shortened(words):
    if words[:2] == ["mmmetallo", "synth"]:
        return [*words, "--count", "8", "--size", "96"]
    if words[:2] == ["mmmetallo", "train"]:
        return with_options(words, "train_cfg.max_iters=2")
    if words[0] == "tools/train.py":
        loop = Config.fromfile(words[1]).train_cfg
        length = "max_epochs=1" if "max_epochs" in loop else "max_iters=2"
        own = OFFLINE, "train_dataloader.num_workers=0", f"train_cfg.{length}"
        return with_options(words, *own, *FEW_IMAGES)
    if words[0] == "tools/benchmark.py":
        return [*with_options(words, "train_dataloader.dataset.indices=1"), "--no-timing"]
    return [*words, "--steps", "1"] if words[0] == "tools/check_device.py" else words


def run(words):
    if words[:2] == ["mmmetallo", "open"]:
        command = [sys.executable, "-m", *words, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = server.stdout.readline().split()[-1]
                opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                assert b"Make the report" in opener.open(address).read()
            finally:
                server.kill()
    elif words[0] == "mmmetallo":
        assert main(words[1:]) == 0, words
    else:
        subprocess.run([sys.executable, TOP / words[0], *words[1:]], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_a_pages_commands_work_as_typed(page, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    shutil.copytree(TOP / "configs", "configs")
    if "mmmetallo examples" not in text:
        shutil.copytree(examples, "examples")
    for kind, block in BLOCK.findall(text):
        if named := re.match(r"# (\S+\.(py|yaml))\n", block):
            Path(named[1]).write_text(block, encoding="utf-8")
        elif kind == "sh":
            for words in commands(block):
                run(shortened(words))
        elif kind == "python" and block.startswith("_base_"):
            Path("shown.py").write_text(block)
            cfg = Config.fromfile("shown.py")
            init_default_scope(cfg.get("default_scope", "mmseg"))
            build_model(cfg.model)
        elif kind == "python":
            exec(block, {})
        elif kind == "bash":
            for words in (words for words in commands(block) if words[0] == "mmmetallo"):
                build_parser().parse_args(words[1:])


@pytest.mark.parametrize(
    "page",
    [*PAGES, TOP / "CONTRIBUTING.md", *sorted(TOP.glob("configs/*/README.md"))],
    ids=lambda path: path.relative_to(TOP).as_posix(),
)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_demo_ends_with_a_report_from_every_model(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "NETWORKS", {"maunet": ("spmid", 4, 1)})
    assert main(["demo", "--out", str(tmp_path), "--minutes", "0.02"]) == 0
    reports = {path.parent.name for path in tmp_path.glob("run-1/*/report.html")}
    assert reports == {f"{name}-report" for name in ["maunet", *READY]}
