"""What a store holds besides jobs, and deleting from it."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from calq.errors import InputError, choices
from calq_cli.connecting import connected
from calq_cli.options import Json, Limit, Server
from calq_cli.specs import file_named
from calq_cli.terminal import say, say_json
from calq_cli.views.lists import (
    show_datasets,
    show_list,
    show_model,
    show_models,
    show_recipe,
    show_recipes,
)


def models(
    model: Annotated[
        str | None, typer.Argument(metavar="MODEL", help="A model file or id to describe.")
    ] = None,
    add: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Upload this model file to the store.")
    ] = None,
    limit: Limit = 20,
    json: Json = False,
    server: Server = None,
) -> None:
    """List the models, describe one, or add one."""
    show = say_json if json else show_model
    if model and add:
        raise InputError("Give a model to describe or one to --add, not both.")
    if file := file_named(model):
        from calq.model_file import load_model

        show(load_model(file).summary())
        return
    with connected(server) as client:
        if add:
            show(client.upload_model(add))
        elif model:
            show(client.model(model))
        else:
            show_list(list(islice(client.models(), limit + 1)), limit, "models", show_models, json)


def datasets(limit: Limit = 20, json: Json = False, server: Server = None) -> None:
    """List the datasets, newest first."""
    with connected(server) as client:
        newest = list(islice(client.datasets(), limit + 1))
    show_list(newest, limit, "datasets", show_datasets, json)


def recipes(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Show the fields that this one fills in.")
    ] = None,
    json: Json = False,
    server: Server = None,
) -> None:
    """List the recipes, or show one."""
    with connected(server) as client:
        known = {recipe["name"]: recipe for recipe in client.recipes()}
    if name is None:
        (say_json if json else show_recipes)(list(known.values()))
    elif name not in known:
        raise InputError(f'There is no recipe "{name}". {choices(name, known)}')
    else:
        (say_json if json else show_recipe)(known[name])


def delete(
    what: Annotated[str, typer.Argument(metavar="KIND", help="job, model or dataset.")],
    ids: Annotated[list[str], typer.Argument(metavar="ID", help="One id or several.")],
    server: Server = None,
) -> None:
    """Delete ended jobs, models or datasets from the store.

    A job's dataset and models stay until they are deleted themselves.
    """
    kind = what.removesuffix("s")
    if kind not in ("job", "model", "dataset"):
        raise InputError(f'Say what to delete: job, model or dataset; got "{what}".')
    with connected(server) as client:
        for each in ids:
            getattr(client, f"delete_{kind}")(each)
            say(f"Deleted {kind} {each}.")
