"""What a worker loads for a run that a call has sent it: the same assets, on that call's terms.

The call has built the inputs and will build what follows, so these runs do neither.
"""

from collections.abc import Iterator

import dagster as dg

from famulus_pipeline.assets.factory import BuildFailure, stage_asset, without_previews
from famulus_pipeline.assets.instance import alive
from famulus_pipeline.assets.sources import source_specs
from famulus_pipeline.cluster import reporting
from famulus_pipeline.cluster.messages import Failure, Order, Report
from famulus_pipeline.pipeline.graph import STAGES
from famulus_pipeline.pipeline.stage import Work
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project


@dg.resource(config_schema=dg.Field(dict))
def order(context: dg.InitResourceContext) -> Order:
    return Order.model_validate(context.resource_config)


@dg.resource
def project(context: dg.InitResourceContext) -> Iterator[Project]:
    assert context.run
    with alive(opened := Project.open(), context.run.run_id):
        yield opened


@dg.resource(required_resource_keys={"project", "order"})
def report(context: dg.InitResourceContext) -> Iterator[Report]:
    assert context.run
    project, order = context.resources.project, context.resources.order
    if not reporting.is_awaited(project, order):
        raise dg.Failure("The call that sent this run has ended.", allow_retries=False)
    with reporting.reporting(project, order, context.run.run_id) as report:
        yield report


@dg.resource(required_resource_keys={"project", "order", "report"})
def work(context: dg.InitResourceContext) -> Iterator[Work]:
    given = context.resources
    try:
        reporting.check_installation(given.project, given.order)
    except FamulusError as error:
        given.report.failure = Failure.of(error)
        raise dg.Failure(str(error), allow_retries=False) from None
    with reporting.ordered_work(given.project, given.order, given.report) as work:
        yield work


@dg.failure_hook(required_resource_keys={"report"})
def report_failure(context: dg.HookContext) -> None:
    if isinstance(failure := context.op_exception, BuildFailure):
        context.resources.report.failure = Failure.of(failure.error)


with without_previews():
    defs = dg.Definitions(
        assets=[
            *source_specs(),
            *(stage_asset(each, {report_failure}) for each in STAGES.values()),
        ],
        jobs=[
            dg.define_asset_job(f"build_{name}", [name])
            for name, stage in STAGES.items()
            if stage.partitioning
        ],
        resources={"order": order, "project": project, "report": report, "work": work},
        executor=dg.in_process_executor,
    )
