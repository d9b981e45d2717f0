"""The package against openapi.yaml. mypy ties the code to the types that are checked here."""

import importlib.metadata
import sys
import types
import typing
from pathlib import Path

import pytest
import yaml
from support import ROOT

import batchyard
from batchyard import _routes, _schemas, _settings
from batchyard._requests import restart_request, submit_request

CONTRACT = yaml.safe_load((ROOT / "openapi.yaml").read_text())
SCHEMAS = CONTRACT["components"]["schemas"]
ROUTES = {name: route for name, route in vars(_routes).items() if isinstance(route, _routes.Route)}
TYPES = {name: kind for name, kind in vars(_schemas).items() if typing.is_typeddict(kind) and name[0] != "_"}
JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


def resolve(node):
    """Follows $ref, and joins the parts of allOf."""
    if "$ref" in node:
        _, _, section, name = node["$ref"].split("/")
        return resolve(CONTRACT["components"][section][name])
    if len(node.get("allOf", ())) == 1:  # a reference with a description of its own
        return resolve(node["allOf"][0])
    if "allOf" in node:
        properties = {name: part for item in node["allOf"] for name, part in resolve(item)["properties"].items()}
        return {"type": "object", "properties": properties}
    return node


@pytest.mark.parametrize("name", ROUTES)
def test_each_route_and_parameter_is_in_the_contract(name):
    route = ROUTES[name]
    operation = CONTRACT["paths"][route.path][route.method.lower()]
    parameters = [resolve(parameter) for parameter in operation.get("parameters", [])]
    used = {("query", name) for name in route.query} | {("header", name) for name in route.headers}

    assert _settings.snake_case(operation["operationId"]).upper() == name
    assert used <= {(parameter["in"], parameter["name"]) for parameter in parameters}
    assert used >= {(parameter["in"], parameter["name"]) for parameter in parameters if parameter.get("required")}


def test_a_route_refuses_a_parameter_that_it_does_not_declare():
    with pytest.raises(TypeError, match="no parameter dryRun"):
        _routes.CREATE_JOB.target({"dryRun": True})


def test_the_header_of_the_next_page_is_in_the_contract():
    operation = CONTRACT["paths"][_routes.GET_BATCH_JOBS.path]["get"]
    assert _routes.NEXT_CURSOR in resolve(operation["responses"]["200"])["headers"]


def assert_type_matches(kind, schema):
    schema = resolve(schema)
    arguments = typing.get_args(kind)
    origin = typing.get_origin(kind)
    if origin is typing.Literal:
        assert set(arguments) == set(schema["enum"])
    elif origin is types.UnionType:
        assert schema["nullable"]
        assert_type_matches(arguments[0], schema)
    elif origin is list:
        assert_type_matches(arguments[0], schema["items"])
    elif origin is dict:
        assert_type_matches(arguments[1], schema["additionalProperties"])
    elif typing.is_typeddict(kind):
        assert schema is SCHEMAS[kind.__name__]
    else:
        assert schema.get("type") == JSON_TYPES.get(kind)


@pytest.mark.parametrize("name", TYPES)
def test_each_field_and_enum_of_a_reply_is_in_the_contract(name):
    schema = SCHEMAS[name]
    for field, kind in typing.get_type_hints(TYPES[name]).items():
        assert_type_matches(kind, schema["properties"][field])
    assert TYPES[name].__required_keys__ <= set(schema.get("required", []))


def assert_shape_matches(shape, schema, where):
    schema = resolve(schema)
    if isinstance(shape, dict):
        assert shape.keys() == schema["properties"].keys(), where
        for name, part in shape.items():
            assert_shape_matches(part, schema["properties"][name], f"{where}.{name}")
    elif isinstance(shape, _settings.ListOf):
        assert_shape_matches(shape.item, schema["items"], where)
    elif shape is _settings.MapOfText:
        assert schema["additionalProperties"] == {"type": "string"}, where
    elif shape is _settings.Time:
        assert schema["format"] == "date-time", where
    elif shape is not object:
        assert schema["type"] in (["string"] if shape is str else ["integer", "number", "boolean"]), where


@pytest.mark.parametrize(
    ("table", "schema"),
    [
        (_settings.PER_JOB, "RadixJobComponentConfig"),
        (_settings.JOB, "JobScheduleDescription"),
        (_settings.BATCH, "BatchScheduleDescription"),
    ],
)
def test_the_settings_are_those_of_the_contract(table, schema):
    assert_shape_matches(table, SCHEMAS[schema], schema)


def example(schema, spell=str):
    """Gives a value with every field that the schema has."""
    schema = resolve(schema)
    if "properties" in schema:
        fields = schema["properties"]
        # A job has one kind of payload.
        return {spell(name): example(part, spell) for name, part in fields.items() if name != "payloadBase64"}
    if "additionalProperties" in schema:
        return {"my_Key": "text"}
    if schema["type"] == "array":
        return [example(schema["items"], spell)]
    return {"string": "text", "integer": 1, "number": 1.5, "boolean": True}[schema["type"]]


@pytest.mark.parametrize("spell", [str, _settings.snake_case])
def test_every_setting_of_the_contract_is_accepted_in_both_spellings(spell):
    for name in ("JobScheduleDescription", "BatchScheduleDescription"):
        assert submit_request(example(SCHEMAS[name], spell), {}) == example(SCHEMAS[name])
    overrides = SCHEMAS["RadixJobComponentConfig"]
    assert restart_request(example(overrides, spell)) == example(overrides)


def test_the_wheel_is_typed_needs_nothing_and_has_the_contracts_version():
    assert batchyard.PACKAGE.is_relative_to(Path(sys.prefix)), "the tests are of the installed wheel"
    assert (batchyard.PACKAGE / "py.typed").exists()
    assert not importlib.metadata.requires("batchyard")
    assert importlib.metadata.version("batchyard") == CONTRACT["info"]["version"]
