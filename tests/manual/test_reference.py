"""Every public name is described and shown in use. `pytest workbench` runs those examples."""

import inspect
import re

import pytest

import workbench as wb
from docs.sphinxext.surface import examples_in, function_of, members, public

CLASSES = {name: value for name, value in public().items() if inspect.isclass(value)}


def unshown_members(kind, relatives):
    """Those with no example of their own, nor a use in the examples of a class that has them."""

    def is_shown(name, function):
        sharing = [
            other
            for other in relatives
            if function_of(inspect.getattr_static(other, name, None)) is function
        ]
        described = [*sharing, *map(function_of, members(kind).values())]
        code = "".join(map(examples_in, described))
        return examples_in(function) or re.search(rf"(\.|def ){name}\b", code)

    return [name for name, one in members(kind).items() if not is_shown(name, function_of(one))]


@pytest.mark.parametrize("name", public())
def test_a_public_name_has_a_docstring_and_an_example(name):
    value = public()[name]
    assert value.__doc__
    assert inspect.ismodule(value) or examples_in(value)


@pytest.mark.parametrize("name", CLASSES)
def test_the_members_of_a_public_class_have_docstrings_and_examples(name):
    kind = CLASSES[name]
    assert [own for own, member in members(kind).items() if not function_of(member).__doc__] == []
    # That protocol only names members of `Run`, where they are shown.
    shown = wb.Run if kind is wb.callbacks.RunControls else kind
    assert unshown_members(shown, CLASSES.values()) == []


def test_a_member_that_no_example_uses_is_noticed():
    class Kettle:
        """
        >>> Kettle().boil()
        """

        def boil(self): ...

        def pour(self): ...

    Kettle.__module__ = Kettle.boil.__module__ = Kettle.pour.__module__ = "workbench.kitchen"
    assert unshown_members(Kettle, [Kettle]) == ["pour"]


def test_the_surface_reaches_modules_and_the_types_of_results():
    assert {"wb.read", "wb.stats.describe", "GroupBy", "Confusion"} <= set(public())
