"""The playground: a decision boundary that forms on two columns as you watch."""

from workbench.widgets._playground.view import Playground, playground

__all__ = ["Playground", "playground"]
