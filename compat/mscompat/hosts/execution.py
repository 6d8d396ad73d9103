"""Run a plan on the workers of a crew."""

import os

from mscompat.hosts.crew import Crew
from mscompat.hosts.session import CrewPlugin
from mscompat.run.execution import HERE, SPREADING_PLUGINS, Harvest, Harvester, Progress
from mscompat.run.plan import Planner
from mscompat.run.spreading import Retries
from mscompat.targets.allotment import Berth


def execute_on_hosts(planner: Planner, crew: Crew, progress: Progress) -> Harvest:
    run, retries = Harvester(planner, Berth(None), crew.close, progress), Retries()
    if planner.is_live:
        crew.deploy(run.session.plan)
    else:
        run.under_pytest([], HERE)
    if any(seat.link for seat in crew.seats):
        # The workers are given these arguments too, so none may name a path of this machine.
        run.under_pytest([CrewPlugin(crew), retries], [*SPREADING_PLUGINS, f"--rootdir={os.sep}"])
    results = run.results("no host was left to run it")
    for result in results:
        result.host = result.host or retries.last_host.get(result.id)
    return Harvest(results, run.interrupted, crew.hosts)
