"""Write docs/algorithms.md from the provider. Run it in QGIS's Python, as scripts/in_qgis.sh does."""

from collections.abc import Iterator

from qgis.core import Qgis, QgsProcessingAlgorithm, QgsProcessingParameterDefinition, QgsProcessingProvider

from .build_zip import ROOT
from .headless import qgis_with_plugin

PAGE = ROOT / "docs/algorithms.md"
_INTRODUCTION = """# Algorithm reference

Generated from the provider by `scripts/make_reference.py`. Distances are in metres on the ground. A choice is given
by its number. [The command](command.md) has the same parameters as flags."""


def reference(provider: QgsProcessingProvider) -> str:
    algorithms = sorted(provider.algorithms(), key=lambda it: (it.group(), it.displayName()))
    contents = [f"| {it.group()} | [{it.displayName()}](#{_anchor(it)}) | `{it.id()}` |" for it in algorithms]
    sections = ("\n".join(_section(algorithm)) for algorithm in algorithms)
    return (
        "\n\n".join([_INTRODUCTION, "\n".join(["| Group | Algorithm | Id |", "|---|---|---|", *contents]), *sections])
        + "\n"
    )


def _anchor(algorithm: QgsProcessingAlgorithm) -> str:
    return algorithm.displayName().lower().replace(",", "").replace(" ", "-")


def _section(algorithm: QgsProcessingAlgorithm) -> Iterator[str]:
    yield f"## {algorithm.displayName()}\n"
    yield algorithm.shortHelpString().replace("\n", "\n\n")
    if parameters := algorithm.parameterDefinitions():
        yield "\n| Parameter | Title | Kind | Meaning |\n|---|---|---|---|"
        yield from (f"| {it.name()} | {it.description()} | {_kind(it)} | {it.help()} |" for it in parameters)
    values = [it for it in algorithm.outputDefinitions() if not algorithm.parameterDefinition(it.name())]
    if values:
        yield "\nIt also returns " + "; ".join(f"{it.name()} ({it.description()})" for it in values) + "."


def _kind(parameter: QgsProcessingParameterDefinition) -> str:
    words = [
        "output"
        if parameter.isDestination()
        else {"source": "layer", "multilayer": "list"}.get(parameter.type(), parameter.type())
    ]
    if parameter.type() == "enum":
        words = [f"{number} {option}" for number, option in enumerate(parameter.options())]
    if parameter.defaultValue() is not None and not parameter.isDestination():
        words.append(f"default {parameter.defaultValue():g}")
    flags = {"optional": Qgis.ProcessingParameterFlag.Optional, "advanced": Qgis.ProcessingParameterFlag.Advanced}
    return ", ".join(words + [word for word, flag in flags.items() if parameter.flags() & flag])


if __name__ == "__main__":
    with qgis_with_plugin() as application:
        PAGE.write_text(reference(application.processingRegistry().providerById("trailfinder")), "utf-8")
