"""Getting the stack deployed: within the account's limits, and past a first try that failed."""

from collections.abc import Mapping

from lucy.cli.deploying.account import PANDAS_LAYER, STUCK_ADVICE, Account, Stack
from lucy.cli.deploying.limits import Size
from lucy.cli.deploying.sam import Sam
from lucy.local.errors import StackError

POLL_SECONDS = 10
QUEUE_NAME_SECONDS = 60
"""How long SQS refuses the name of a queue that was deleted."""


def deploy(aws: Account, sam: Sam, given: Mapping[str, str]) -> None:
    """Build and deploy. A parameter that is not given keeps its value, if that fits."""
    concurrency = aws.concurrency()
    if concurrency is None:
        print("Your role may not call lambda:GetAccountSettings, so the limits are not checked.")
    sam.build()
    parameters, size = _prepare(aws, given, concurrency)
    try:
        sam.deploy(aws.stack_name, aws.region, parameters)
    except StackError:
        memory = size.memory_after(aws.failures() if aws.stack() else ())
        if memory == size.memory:
            raise
        print(f"\nThis account refuses that much memory. Trying again with {memory} MB a function.")
        parameters, _ = _prepare(aws, {**parameters, "MaxMemory": str(memory)}, concurrency)
        sam.deploy(aws.stack_name, aws.region, parameters)
    stack = aws.stack()
    # SAM also succeeds when its change set is declined.
    if not (stack and stack.is_working and parameters.items() <= stack.parameters.items()):
        raise StackError("Nothing was deployed. Run setup again and accept the change set.")


def _prepare(
    aws: Account, given: Mapping[str, str], concurrency: int | None
) -> tuple[dict[str, str], Size]:
    """Clear the way for a deploy. Return the parameters to give, and the size that will make."""
    stack, parameters = settled(aws), dict(given)
    held = dict(stack.parameters) if stack else {}
    if stack and stack.never_worked:
        memory = Size.of(held).memory_after(aws.failures())
        parameters = held | {"MaxMemory": str(memory)} | parameters
        print(f"The first try was rolled back. {aws.cause()}")
        _delete(aws)
    size = Size.of(held | parameters)
    if concurrency is not None and (agents := size.agents_within(concurrency)) < size.agents:
        print(f"Lowering MaxConcurrentAgents to {agents}, since {concurrency} Lambdas run at once.")
        parameters["MaxConcurrentAgents"] = str(agents)
    if size.has_sandbox and (layer := aws.pandas_layer()):
        parameters["PandasLayer"] = layer
    elif size.has_sandbox and not held.get("PandasLayer"):
        print(f"Her shell will have no pandas, since {PANDAS_LAYER} cannot be read here.")
    return parameters, size


def _delete(aws: Account) -> None:
    print("Deleting the stack that it left, which holds no data. This takes a minute or more.")
    aws.delete_stack()
    settled(aws)
    aws.clock.sleep(QUEUE_NAME_SECONDS)


def settled(aws: Account) -> Stack | None:
    """The stack once CloudFormation has finished with it, as it may not have after a Ctrl-C."""
    told = ""
    while (stack := aws.stack()) and stack.is_changing:
        if stack.status != told:
            print(f"Waiting for the stack, which is {(told := stack.status)}.", flush=True)
        aws.clock.sleep(POLL_SECONDS)
    if stack and stack.is_stuck:
        raise StackError(f"The stack is {stack.status}. {aws.cause()}\n{STUCK_ADVICE}")
    return stack
