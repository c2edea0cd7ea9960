"""CloudFormation and Lambda's limits, as their documentation has them, for the real template.

moto's CloudFormation never fails a resource, rolls back or takes time.
"""

from datetime import UTC, datetime
from xml.sax.saxutils import escape

from botocore import xform_name
from werkzeug.wrappers import Response

from lucy.local import template
from lucy.local.serving import json_response

OPERATION_SECONDS = 45
QUEUE_NAME_SECONDS = 60
EVENTS_A_PAGE = 3
SIGN_IN_URL = "https://api.example/accounts/slack"
DEPLOYABLE = (None, "CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE")
TOO_MUCH_MEMORY = (
    "Resource handler returned message: \"'MemorySize' value failed to satisfy constraint: Member "
    'must have value less than or equal to {} (Service: Lambda, Status Code: 400)" '
    "(RequestToken: 88050a3b, HandlerErrorCode: InvalidRequest)"
).format


class Refusal(Exception):
    """`sam deploy` ends with this."""


class Cloud:
    def __init__(self, clock, outputs):
        self._clock, self.outputs = clock, outputs
        self.concurrency, self.memory = 1_000, 10_240
        """The account's limits. A concurrency of None is a role that may not ask."""
        self.broken = {}
        """The resources that cannot be made, each with its reason."""
        self.is_stuck = False
        """Whether a deletion fails."""
        self.has_new_code, self.invoke = False, None
        self.name, self.parameters, self.shown, self.deletions = "lucy", {}, {}, 0
        self._states, self._events, self._queues_gone = [], [], 0

    @property
    def status(self):
        """None if there is no stack."""
        passed = [status for since, status in self._states if since <= self._clock.now()]
        return passed[-1] if passed else None

    def deploy(self, name, given, *, waits=True):
        """Do as `sam deploy`. One that does not wait was cut off by Ctrl-C."""
        if self.status not in DEPLOYABLE:
            raise Refusal(f"Stack:{name} is in {self.status} state and can not be updated.")
        verb, parameters = "UPDATE" if self.status else "CREATE", self._checked(given)
        if self.status and parameters == self.parameters and not self.has_new_code:
            return None  # An empty change set, which leaves the status as it is.
        failed = list(self._failures(parameters, is_new=verb == "CREATE"))
        self.name, self._updated = name, int(self._clock.now())
        self._note(name, f"{verb}_IN_PROGRESS", "User Initiated")
        if not failed or verb == "CREATE":
            self.parameters = parameters
            self.shown = {} if failed else self._outputs()
        if not failed:
            self.has_new_code = False
            return self._pass_through(f"{verb}_IN_PROGRESS", f"{verb}_COMPLETE", waits)
        for resource, reason in [*failed, ("Table", "Resource creation cancelled")]:
            self._note(resource, f"{verb}_FAILED", reason)
        rollback = "ROLLBACK" if verb == "CREATE" else "UPDATE_ROLLBACK"
        self._note(name, f"{rollback}_IN_PROGRESS", "The following resource(s) failed")
        self._queues_gone = self._clock.now() + OPERATION_SECONDS
        self._pass_through(f"{rollback}_IN_PROGRESS", f"{rollback}_COMPLETE", waits)
        raise Refusal(failed[0][1])

    def memory_sizes(self, parameters=None):
        """By function, what it is given."""
        stack, parameters = template.read(), parameters or self.parameters
        given = {k: int(v) if v.isdecimal() else v for k, v in parameters.items()}
        names = given | template.resolve(stack["Conditions"], given)
        return {
            name: template.resolve(each["Properties"]["MemorySize"], names)
            for name, each in stack["Resources"].items()
            if "MemorySize" in each.get("Properties", ()) and names.get(each.get("Condition"), True)
        }

    def _checked(self, given):
        declared = template.read()["Parameters"]
        for name, value in given.items():
            if value not in map(str, declared[name].get("AllowedValues", [value])) or (
                "MinValue" in declared[name] and int(value) < declared[name]["MinValue"]
            ):
                raise Refusal(f"Parameter '{name}' failed to satisfy its constraint")
        defaults = {name: str(each["Default"]) for name, each in declared.items()}
        return defaults | (self.parameters if self.status else {}) | given

    def _failures(self, parameters, is_new):
        if is_new and self._clock.now() < self._queues_gone + QUEUE_NAME_SECONDS:
            yield "Queue", "You must wait 60 seconds after deleting a queue before you can create"
        yield from self.broken.items()
        for name, size in self.memory_sizes(parameters).items():
            if size > self.memory:
                yield name, TOO_MUCH_MEMORY(self.memory)

    def _outputs(self):
        declared = template.read()["Outputs"]
        assert {*self.outputs, "SignInRedirectUrl", "SearchFunctionName"} <= declared.keys()
        outputs = self.outputs | {"SlackEvents": declared["SlackEvents"]["Value"]}
        if self.parameters["Accounts"] == "true":
            outputs["SignInRedirectUrl"] = SIGN_IN_URL
        if self.parameters["Knowledge"] == "true":
            outputs["SearchFunctionName"] = "search"
        return outputs

    def _pass_through(self, meanwhile, end, waits):
        now = self._clock.now()
        self._states += [(now, meanwhile), (now + OPERATION_SECONDS, end)]
        if waits:
            self._clock.time += OPERATION_SECONDS

    def _note(self, resource, status, reason):
        kind = "AWS::CloudFormation::Stack" if resource == self.name else "AWS::Lambda::Function"
        event = {"LogicalResourceId": resource, "ResourceType": kind, "ResourceStatus": status}
        self._events.insert(0, event | {"ResourceStatusReason": reason})

    def answer(self, request):
        if request.path.rstrip("/") == "/2016-08-19/account-settings":
            if self.concurrency is None:
                return json_response({"__type": "AccessDeniedException"}, 403)
            names = ("ConcurrentExecutions", "UnreservedConcurrentExecutions")
            return json_response({"AccountLimit": dict.fromkeys(names, self.concurrency)})
        if request.path == "/2015-03-31/functions/search/invocations":
            return self.invoke(request)
        action, name = request.form["Action"], request.form["StackName"]
        if not self.status or name != self.name:
            error = {"Code": "ValidationError", "Message": f"Stack with id {name} does not exist"}
            return Response(_xml({"ErrorResponse": {"Error": error}}), 400)
        result = getattr(self, f"_{xform_name(action)}")(request.form)
        return Response(_xml({f"{action}Response": {f"{action}Result": result}}))

    def _describe_stacks(self, _):
        outputs = [{"OutputKey": k, "OutputValue": v} for k, v in self.shown.items()]
        given = [{"ParameterKey": k, "ParameterValue": v} for k, v in self.parameters.items()]
        stack = {"StackName": self.name, "StackStatus": self.status}
        stack["LastUpdatedTime"] = datetime.fromtimestamp(self._updated, UTC).isoformat()
        return {"Stacks": [stack | {"Outputs": outputs, "Parameters": given}]}

    def _describe_stack_events(self, form):
        end = int(form.get("NextToken", 0)) + EVENTS_A_PAGE
        more = {"NextToken": end} if end < len(self._events) else {}
        return {"StackEvents": self._events[end - EVENTS_A_PAGE : end]} | more

    def _delete_stack(self, _):
        self.deletions += 1
        self._note(self.name, "DELETE_IN_PROGRESS", "User Initiated")
        if self.is_stuck:
            self._note("SandboxSubnet", "DELETE_FAILED", "The subnet has dependencies")
        self._pass_through("DELETE_IN_PROGRESS", "DELETE_FAILED" if self.is_stuck else None, False)
        return {}


def _xml(value):
    if isinstance(value, dict):
        return "".join(f"<{name}>{_xml(each)}</{name}>" for name, each in value.items())
    if isinstance(value, list):
        return "".join(_xml({"member": each}) for each in value)
    return escape(str(value))
