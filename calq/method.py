"""What every method in a spec is: a name and parameters, declared once."""

from typing import ClassVar

from pydantic import BaseModel, ConfigDict


class Declared(BaseModel):
    """A frozen value from a spec. Unknown fields are refused; docstrings become descriptions."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )


class Method(Declared):
    """A subclass narrows `method` to its name, as in `method: Literal["snv"] = "snv"`."""

    method: str
    telling: ClassVar[tuple[str, ...]] = ()
    """The parameters that a description needs even at their defaults."""

    @classmethod
    def spec_name(cls) -> str:
        return str(cls.model_fields["method"].default)

    def describe(self) -> str:
        """The name with the parameters that differ from their defaults."""
        changed = self.model_dump(exclude_defaults=True, exclude={"method"})
        shown = [name for name in type(self).model_fields if name in (*changed, *self.telling)]
        parameters = ", ".join(f"{name}={getattr(self, name)}" for name in shown)
        return f"{self.method}({parameters})" if parameters else self.method
