"""What one job sees of its run: the config sections and the inputs that its rule declares."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import TypeAdapter

from unmask.config import Config
from unmask.errors import UnmaskError


class Sections:
    """Validated sections of the config, as attributes."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            section: TypeAdapter[Any] = TypeAdapter(Config.__annotations__[name])
            setattr(self, name, section.validate_python(value))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f'The rule does not pass "{name}". Add it to its sections(...).')


class Job:
    """`config` holds a rule's sections, or is the path of a config file when there is no rule."""

    def __init__(
        self, config: Mapping[str, Any] | str, inputs: Mapping[str, Any] | None, threads: int = 1
    ) -> None:
        self.by_rule = not isinstance(config, str)
        if isinstance(config, str):
            config = Config.from_file(config).model_dump()
        self.config = Sections(config)
        self.inputs = dict(inputs or {})
        self.threads = threads
        self._products: dict[str, Any] = {}

    def product(self, name: str) -> Any:
        """Derived data: read from the rule's input, or made here if there is no rule."""
        if name not in self._products:
            if isinstance(self.inputs.get(name), list):
                read = resolve_name(f"unmask.workflow.derived.{name}:read")
                self._products[name] = read(map(Path, self.inputs[name]))
            elif name in self.inputs:
                self._products[name] = pickle.loads(Path(self.inputs[name]).read_bytes())
            elif self.by_rule:
                raise UnmaskError(f'The rule lacks an input. Add {name}=product("{name}") to it.')
            else:
                self._products[name] = self.make(name)
        return self._products[name]

    def make(self, name: str) -> Any:
        """Call `make` of the module that has the product's name."""
        return resolve_name(f"unmask.workflow.derived.{name}:make")(self)
