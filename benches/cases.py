"""The GI time on every case, and on glossy materials and on mostly sky, at 1920x1080 with the camera swaying."""

from check import MS, PLAIN, TIMES, Check
from program import Program, Shot
from report import Report
from truth import COMPARED, HEADLINE, Truth

MOSTLY_SKY = "Sponza, mostly sky"


def run(program: Program, truth: Truth, report: Report) -> None:
    shots = {name: truth.shot(name) for name in truth.names}
    sponza = truth.shared / "scenes/sponza/sponza.gltf"
    shots["Sponza, real materials"] = Shot(sponza, ("--eye=8,1.7,-0.3", "--target=-10,3,-0.3"))
    shots[MOSTLY_SKY] = Shot(sponza, ("--eye=0,16,30", "--target=0,18,0"))
    shots["built-in scene"] = Shot()
    timings = {name: program.bench(shot, COMPARED) for name, shot in shots.items()}

    rows = {name: [each[mode].gi_ms for mode in COMPARED] for name, each in timings.items()}
    report.table("GI ms, 1920x1080", "Case", dict.fromkeys(COMPARED, PLAIN), rows)
    checks = (
        Check(f"screen, GI time, {name}", timings[name]["screen"].gi_ms, MS, most=0.15 if name == HEADLINE else 0.22)
        for name in truth.names
    )
    share = timings[MOSTLY_SKY]["screen"].gi_ms / timings[MOSTLY_SKY]["classic"].gi_ms
    report.checks("Targets", [*checks, Check("screen, GI time against classic, mostly sky", share, TIMES, most=1)])
